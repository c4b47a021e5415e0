"""The screens for notes, links and the graph."""
