"""The one reader of whatever comes back from a chat: a wrap-up, a topic summary, lessons, or the whole page."""
