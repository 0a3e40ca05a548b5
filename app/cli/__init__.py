"""The pricefold command."""
