"""The search index: kept in step with the catalogue, and asked by shoppers and the matcher."""
