"""The audit log."""

from sqlalchemy import BigInteger, Column, Index, Table, Text

from app.database.schema import Id, Json, Moment, main_metadata

audit_log = Table(
    "audit_log",
    main_metadata,
    Column("id", Id, primary_key=True),
    Column("at", Moment, nullable=False),
    Column("event", Text, nullable=False),  # the name of an `audit.Event`, in lower case
    Column("actor", Text, nullable=False),
    Column("merchant_id", BigInteger),
    Column("details", Json, nullable=False),
    Index("ix_audit_log_event", "event", "id"),
    Index("ix_audit_log_merchant", "merchant_id", "id"),
)
