"""All of Lamina's behaviour. Nothing here knows about the screen or the command line."""
