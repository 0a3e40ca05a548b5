"""Who did what. A row is written in the transaction of the action, and never changed."""

from collections import defaultdict
from datetime import datetime
from enum import Enum, unique
from typing import Any

from sqlalchemy import Connection, Row, insert

from app.notices.audit_tables import audit_log

OPERATOR = "command line"


@unique
class Event(Enum):
    """Every action that is logged. The name is stored, so it stays; the sentence may change."""

    ADMIN_ADDED = "Added the admin {email}"
    ADMIN_REMOVED = "Removed the admin {email}"
    SIGNED_UP = "Signed up the shop {name}"
    PASSWORD_SET = "Set the password of {email}"
    TOKEN_CREATED = "Created the API token {name}"
    TOKEN_REVOKED = "Revoked the API token {name}"
    PUSH_ENDPOINT_SET = "Set the push endpoint of feed {feed_id}, at {host}"
    PUSH_ENDPOINT_REMOVED = "Removed the push endpoint of feed {feed_id}"


def record(
    connection: Connection,
    event: Event,
    actor: str,
    now: datetime,
    merchant_id: int | None = None,
    **details: Any,
) -> None:
    connection.execute(
        insert(audit_log).values(
            at=now, event=event.name.lower(), actor=actor, merchant_id=merchant_id, details=details
        )
    )


def describe(row: Row[Any]) -> str:
    # An older row may lack a detail that the sentence has since gained.
    return Event[row.event.upper()].value.format_map(defaultdict(lambda: "?", row.details))
