"""The prodid index: what brands publish, and what of it reaches the catalogue."""
