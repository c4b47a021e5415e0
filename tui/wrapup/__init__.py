"""The wrap-up screen and its steps."""
