"""Reads transcripts and saved chats into sessions, each a list of exchanges."""
