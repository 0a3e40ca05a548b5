"""Everything with state, one package per domain."""
