"""Merchants and their feeds."""

from sqlalchemy import (
    BigInteger,
    Boolean,
    Column,
    ForeignKey,
    Integer,
    LargeBinary,
    Table,
    Text,
    false,
)

from app.database.schema import Id, Moment, main_metadata, partial_index

PENDING, APPROVED, SUSPENDED = "pending", "approved", "suspended"
ACTIVE, PAUSED, DELETED = "active", "paused", "deleted"
BY_PERSON, BY_FAILURES = "person", "failures"
PLAIN, FORCED = "plain", "forced"
SECRET_BINDING = "feed {feed_id}"

merchants = Table(
    "merchants",
    main_metadata,
    Column("id", Id, primary_key=True),
    Column("slug", Text, nullable=False, unique=True),
    Column("name", Text, nullable=False),
    Column("email", Text),
    Column("status", Text, nullable=False),
    # Derived from billing's rows, which live in another database.
    Column("budget_spent", Boolean, nullable=False, server_default=false()),
    # The query parameter in which the merchant wants our click id, if it does.
    Column("click_id_parameter", Text),
    Column("created_at", Moment, nullable=False),
)

feeds = Table(
    "feeds",
    main_metadata,
    Column("id", Id, primary_key=True),
    Column("merchant_id", ForeignKey("merchants.id"), nullable=False, index=True),
    Column("url", Text),  # NULL for the file feed that `pricefold import` fills
    Column("vertical", Text),  # NULL until the first pull, if the merchant named none
    # These three serve formats that have no envelope.
    Column("currency", Text),
    Column("country", Text),
    Column("language", Text),
    Column("state", Text, nullable=False, server_default=ACTIVE),
    Column("pull_interval_minutes", Integer, nullable=False, server_default="60"),
    Column("consecutive_failures", Integer, nullable=False, server_default="0"),
    Column("last_pulled_at", Moment),
    Column("confirmed_at", Moment),  # the last pull or import that vouched for the offers
    # The merchant paused it, or no pull has confirmed it for too long.
    Column("offers_hidden", Boolean, nullable=False, server_default=false()),
    # Whether the search index was last told that the offers are shown; NULL before it was told.
    Column("indexed_as_shown", Boolean),
    Column("origin", Text),  # of the URL: it gets the credentials, and limits pulls at once
    Column("auth", Text, nullable=False, server_default="none"),
    Column("auth_header", Text),
    Column("paused_by", Text),
    Column("next_pull_at", Moment, index=True),
    Column("pull_request", Text),  # somebody is waiting for the next pull
    Column("running_pull_id", BigInteger),  # the lease; see `ingest.leases`
    Column("interruptions", Integer, nullable=False, server_default="0"),  # our faults in a row
    # The rules and options that its remembered pages were read under; NULL voids those pages.
    Column("pages_key", Text),
    Column("fetched_in_full_at", Moment),  # the last pull that sent no validators
    Column("created_at", Moment, nullable=False),
    partial_index("uq_feeds_file", "merchant_id", "vertical", where="url IS NULL", unique=True),
    partial_index("ix_feeds_requested", "next_pull_at", where="pull_request IS NOT NULL"),
    partial_index("ix_feeds_running", "running_pull_id", where="running_pull_id IS NOT NULL"),
)

# A deleted feed keeps its row, because its retired offers keep their price history.
FEED_EXISTS = feeds.c.state != DELETED

# Apart from the feeds, whose rows every pull rewrites, so that no copy is left lying about.
feed_secrets = Table(
    "feed_secrets",
    main_metadata,
    Column("feed_id", ForeignKey("feeds.id"), primary_key=True),
    Column("sealed", LargeBinary, nullable=False, info={"bound_to": SECRET_BINDING}),
)
