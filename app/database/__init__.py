"""Connections, column types, bulk writes, locks and migrations."""
