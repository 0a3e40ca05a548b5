"""SKU.md, a catalogue that a merchant hosts as Markdown: version 1.0.0 and the 0.10 draft."""
