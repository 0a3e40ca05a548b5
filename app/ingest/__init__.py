"""Scheduling feeds, pulling them and applying their snapshots."""
