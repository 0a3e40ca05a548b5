"""The prodid format: how a brand publishes the identity and the facts of its products."""
