"""Mail to a merchant."""

from datetime import datetime

from sqlalchemy import Connection, select

from app.merchants.tables import merchants
from app.notices.outbox import queue_mail


def mail_merchant(
    connection: Connection,
    merchant_id: int,
    subject: str,
    body: str,
    now: datetime,
    key: str | None = None,
) -> None:
    """A merchant that an import created has no address, and gets none."""
    if to := connection.scalar(select(merchants.c.email).where(merchants.c.id == merchant_id)):
        queue_mail(connection, to, subject, body, now, key=key)
