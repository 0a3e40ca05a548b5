"""People who log in, and what lets them or their programs in. Secrets are stored as hashes."""

from sqlalchemy import Boolean, CheckConstraint, Column, ForeignKey, Integer, Table, Text

from app.database.schema import Id, Json, Moment, billing_metadata, main_metadata

users = Table(
    "users",
    main_metadata,
    Column("id", Id, primary_key=True),
    Column("email", Text, nullable=False, unique=True),  # in lower case
    Column("password_hash", Text, nullable=False),
    Column("is_admin", Boolean, nullable=False),
    Column("merchant_id", ForeignKey("merchants.id"), index=True),
    Column("created_at", Moment, nullable=False),
    CheckConstraint("is_admin = (merchant_id IS NULL)", name="ck_users_one_role"),
)

# One row for each browser that is logged in, so that logging out really ends it.
logins = Table(
    "logins",
    main_metadata,
    Column("secret_hash", Text, primary_key=True),
    Column("user_id", ForeignKey("users.id", ondelete="CASCADE"), nullable=False, index=True),
    Column("expires_at", Moment, nullable=False, index=True),
)

# Links in mail and authorization codes.
one_time_codes = Table(
    "one_time_codes",
    main_metadata,
    Column("secret_hash", Text, primary_key=True),
    Column("purpose", Text, nullable=False),
    Column("subject", Text, nullable=False, index=True),
    Column("details", Json, nullable=False),
    Column("expires_at", Moment, nullable=False, index=True),
)

api_tokens = Table(
    "api_tokens",
    main_metadata,
    Column("id", Id, primary_key=True),
    Column("merchant_id", ForeignKey("merchants.id"), nullable=False, index=True),
    Column("name", Text, nullable=False),
    Column("secret_hash", Text, nullable=False, unique=True),
    Column("ending", Text, nullable=False),  # the last characters, to tell tokens apart
    Column("scopes", Json, nullable=False),
    Column("code_hash", Text, unique=True),  # the authorization code that it was exchanged for
    Column("created_at", Moment, nullable=False),
    Column("last_used_at", Moment),
    sqlite_autoincrement=True,
)

# In the billing database, where no import holds the write lock.
rate_counters = Table(
    "rate_counters",
    billing_metadata,
    Column("key_hash", Text, primary_key=True),
    Column("hits", Integer, nullable=False),
    Column("expires_at", Moment, nullable=False, index=True),
)
