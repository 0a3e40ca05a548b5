"""Background work as rows: asking for it and following it. `app.jobs` runs it."""
