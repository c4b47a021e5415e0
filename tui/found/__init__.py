"""What Lamina takes each file for, and correcting that."""
