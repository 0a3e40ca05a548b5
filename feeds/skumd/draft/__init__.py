"""SKU.md 0.10-draft: YAML front matter with knowledge and offer snapshots."""
