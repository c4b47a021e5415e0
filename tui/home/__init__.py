"""The home screen: four live panes, the header and the next step."""
