"""The canonical taxonomy, and the mapping of merchants' categories onto it."""
