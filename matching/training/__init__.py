"""Fitting the scorer: from labelled sets for the shipped model, and from a catalogue's own pairs."""
