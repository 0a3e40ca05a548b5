"""What merchants say about products in SKU.md, and the SKU.md documents of our own site."""
