"""Push mode: where a feed's live quotes are asked for, and which are wanted."""

from sqlalchemy import BigInteger, Column, ForeignKey, Index, Integer, Table, Text

from app.database.schema import Id, Moment, main_metadata

push_endpoints = Table(
    "push_endpoints",
    main_metadata,
    Column("feed_id", ForeignKey("feeds.id"), primary_key=True),
    Column("url", Text, nullable=False),
    Column("salt", Text, nullable=False),  # the signing secret is derived from it, and not stored
    Column("max_age_seconds", Integer, nullable=False),
    Column("requests", BigInteger, nullable=False, server_default="0"),  # how many were begun
    Column("failures", Integer, nullable=False, server_default="0"),  # in a row
    Column("next_request_at", Moment),
    Column("answered_at", Moment),
    Column("last_problem", Text),
)

wanted_quotes = Table(
    "wanted_quotes",
    main_metadata,
    Column("offer_id", Id, primary_key=True, autoincrement=False),
    Column("feed_id", BigInteger, nullable=False),
    Column("asked_at", Moment),  # NULL while it waits; kept until the offer may be asked again
    Index("ix_wanted_quotes_feed", "feed_id", "asked_at"),
)
