"""Each flow reads memory and returns a change set or a text. None of them writes."""
