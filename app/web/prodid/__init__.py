"""The public side of the prodid index."""
