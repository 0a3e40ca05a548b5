"""SKU.md 1.0.0: pure Markdown with sourced facts and no prices."""
