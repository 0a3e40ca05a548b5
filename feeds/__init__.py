"""Bytes in, validated items and coded problems out. No database and no Flask."""
