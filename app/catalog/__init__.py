"""Offers, listings, decisions, categories, history and search."""
