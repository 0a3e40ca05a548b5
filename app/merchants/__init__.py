"""Accounts, feeds and their encrypted secrets."""
