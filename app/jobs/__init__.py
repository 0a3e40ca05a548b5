"""Runs pulls and other background work: in child processes, or on RQ workers."""
