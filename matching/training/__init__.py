"""Fitting the scorer: on labelled sets, and again on a catalogue's own pairs."""
