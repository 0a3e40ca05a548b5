"""Reads the outbox as its recipient would."""

import re

from sqlalchemy import select

from app.notices.tables import outbox


def mail_to(runtime, recipient):
    query = select(outbox).where(outbox.c.recipient == recipient).order_by(outbox.c.id)
    with runtime.db.reading() as connection:
        return connection.execute(query).all()


def link_in(mail):
    """The path and query of the first link that has a path."""
    return re.search(r"https?://[^/\s]+(/\S+)", mail.body)[1]
