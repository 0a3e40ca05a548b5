"""Plain records in, explained verdicts out. No database, no Flask and no network."""
