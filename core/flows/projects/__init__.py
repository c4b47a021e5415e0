"""The projects that Lamina has data for: opening one, listing them, and attaching data whose project is gone."""
