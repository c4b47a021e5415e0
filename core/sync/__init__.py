"""Sync: exchanging the memory with a git remote, from a git directory of its own.

Every commit is made on top of the remote's latest, so its history is a line and no push needs force. Merging happens
on this machine, file by file, against what the ledger says was last shared.
"""
