"""The one guarded HTTP client, for everything that we fetch or post."""
