"""The mail outbox and the audit log."""
