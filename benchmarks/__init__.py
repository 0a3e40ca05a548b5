"""Speed measurements, each beside its peer."""
