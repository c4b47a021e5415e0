"""One module per event. The busy ones import next to nothing until they know that there is work."""
