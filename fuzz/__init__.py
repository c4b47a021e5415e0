"""Coverage-guided fuzzing of the parsers that Lamina wrote: `make fuzz`."""
