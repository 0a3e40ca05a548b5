"""The shopper's languages, and how each locale writes money and dates."""
