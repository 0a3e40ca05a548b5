"""Create the tables"""

import sqlalchemy as sa
from alembic import op

revision = "0001"
down_revision = None


def upgrade() -> None:
    op.create_table(
        "audit_log",
        sa.Column("id", sa.BigInteger().with_variant(sa.Integer(), "sqlite"), nullable=False),
        sa.Column("at", sa.BigInteger(), nullable=False),
        sa.Column("event", sa.Text(), nullable=False),
        sa.Column("actor", sa.Text(), nullable=False),
        sa.Column("merchant_id", sa.BigInteger(), nullable=True),
        sa.Column("details", sa.Text(), nullable=False),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_audit_log")),
    )
    with op.batch_alter_table("audit_log", schema=None) as batch_op:
        batch_op.create_index("ix_audit_log_event", ["event", "id"], unique=False)
        batch_op.create_index("ix_audit_log_merchant", ["merchant_id", "id"], unique=False)

    op.create_table(
        "catalog_state",
        sa.Column("id", sa.Integer(), autoincrement=False, nullable=False),
        sa.Column("revision", sa.BigInteger(), nullable=False),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_catalog_state")),
    )
    op.create_table(
        "decisions",
        sa.Column("id", sa.BigInteger().with_variant(sa.Integer(), "sqlite"), nullable=False),
        sa.Column("kind", sa.Text(), nullable=False),
        sa.Column("listing_id", sa.BigInteger(), nullable=False),
        sa.Column("other_listing_id", sa.BigInteger(), nullable=False),
        sa.Column("decided_by", sa.Text(), nullable=False),
        sa.Column("decided_at", sa.BigInteger(), nullable=False),
        sa.Column("undone_at", sa.BigInteger(), nullable=True),
        sa.Column("before", sa.Text(), nullable=True),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_decisions")),
    )
    op.create_table(
        "identifier_links",
        sa.Column("source", sa.Text(), nullable=False),
        sa.Column("identifier", sa.Text(), nullable=False),
        sa.Column("gtin", sa.Text(), nullable=False),
        sa.Column("family", sa.Text(), nullable=True),
        sa.PrimaryKeyConstraint("source", "identifier", "gtin", name=op.f("pk_identifier_links")),
    )
    with op.batch_alter_table("identifier_links", schema=None) as batch_op:
        batch_op.create_index("ix_identifier_links_family", ["source", "family"], unique=False)
        batch_op.create_index("ix_identifier_links_gtin", ["gtin"], unique=False)
        batch_op.create_index("ix_identifier_links_identifier", ["identifier"], unique=False)

    op.create_table(
        "keyring",
        sa.Column("id", sa.Integer(), autoincrement=False, nullable=False),
        sa.Column("sealed_seed", sa.LargeBinary(), nullable=False),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_keyring")),
    )
    op.create_table(
        "listings",
        sa.Column(
            "id",
            sa.BigInteger().with_variant(sa.Integer(), "sqlite"),
            autoincrement=False,
            nullable=False,
        ),
        sa.Column("vertical", sa.Text(), nullable=False),
        sa.Column("slug", sa.Text(), nullable=False),
        sa.Column("title", sa.Text(), nullable=False),
        sa.Column("brand", sa.Text(), nullable=True),
        sa.Column("image", sa.Text(), nullable=True),
        sa.Column("attributes", sa.Text(), nullable=True),
        sa.Column("category_id", sa.Text(), nullable=True),
        sa.Column("family_key", sa.BigInteger(), nullable=True),
        sa.Column("merged_into", sa.BigInteger(), nullable=True),
        sa.Column("created_at", sa.BigInteger(), nullable=False),
        sa.Column("revision", sa.BigInteger(), nullable=False),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_listings")),
    )
    with op.batch_alter_table("listings", schema=None) as batch_op:
        batch_op.create_index(
            "ix_listings_family",
            ["family_key"],
            unique=False,
            sqlite_where=sa.text("family_key IS NOT NULL"),
            postgresql_where=sa.text("family_key IS NOT NULL"),
        )
        batch_op.create_index(
            "ix_listings_merged",
            ["merged_into"],
            unique=False,
            sqlite_where=sa.text("merged_into IS NOT NULL"),
            postgresql_where=sa.text("merged_into IS NOT NULL"),
        )
        batch_op.create_index(batch_op.f("ix_listings_revision"), ["revision"], unique=False)

    op.create_table(
        "matching_refits",
        sa.Column("id", sa.BigInteger().with_variant(sa.Integer(), "sqlite"), nullable=False),
        sa.Column("refitted_at", sa.BigInteger(), nullable=False),
        sa.Column("base", sa.Text(), nullable=False),
        sa.Column("evidence", sa.Integer(), nullable=False),
        sa.Column("f1_before", sa.Float(), nullable=True),
        sa.Column("f1_after", sa.Float(), nullable=True),
        sa.Column("model", sa.Text(), nullable=True),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_matching_refits")),
    )
    op.create_table(
        "merchants",
        sa.Column("id", sa.BigInteger().with_variant(sa.Integer(), "sqlite"), nullable=False),
        sa.Column("slug", sa.Text(), nullable=False),
        sa.Column("name", sa.Text(), nullable=False),
        sa.Column("email", sa.Text(), nullable=True),
        sa.Column("status", sa.Text(), nullable=False),
        sa.Column("budget_spent", sa.Boolean(), server_default=sa.false(), nullable=False),
        sa.Column("click_id_parameter", sa.Text(), nullable=True),
        sa.Column("created_at", sa.BigInteger(), nullable=False),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_merchants")),
        sa.UniqueConstraint("slug", name=op.f("uq_merchants_slug")),
    )
    op.create_table(
        "offer_details",
        sa.Column(
            "offer_id",
            sa.BigInteger().with_variant(sa.Integer(), "sqlite"),
            autoincrement=False,
            nullable=False,
        ),
        sa.Column("description", sa.Text(), nullable=True),
        sa.Column("images", sa.Text(), nullable=True),
        sa.PrimaryKeyConstraint("offer_id", name=op.f("pk_offer_details")),
    )
    op.create_table(
        "offers",
        sa.Column(
            "id",
            sa.BigInteger().with_variant(sa.Integer(), "sqlite"),
            autoincrement=False,
            nullable=False,
        ),
        sa.Column("feed_id", sa.BigInteger(), nullable=False),
        sa.Column("merchant_id", sa.BigInteger(), nullable=False),
        sa.Column("external_id", sa.Text(), nullable=False),
        sa.Column("state", sa.Text(), nullable=False),
        sa.Column("fingerprint", sa.BigInteger(), nullable=True),
        sa.Column("warnings", sa.Text(), nullable=True),
        sa.Column("identity_hash", sa.BigInteger(), nullable=False),
        sa.Column("details_hash", sa.BigInteger(), nullable=False),
        sa.Column("listing_id", sa.BigInteger(), nullable=True),
        sa.Column("match_due_at", sa.BigInteger(), nullable=True),
        sa.Column("matched_by", sa.Text(), nullable=True),
        sa.Column("match_note", sa.Text(), nullable=True),
        sa.Column("title", sa.Text(), nullable=False),
        sa.Column("brand", sa.Text(), nullable=True),
        sa.Column("mpn", sa.Text(), nullable=True),
        sa.Column("model", sa.Text(), nullable=True),
        sa.Column("gtin", sa.Text(), nullable=True),
        sa.Column("identifier", sa.Text(), nullable=True),
        sa.Column("item_group", sa.Text(), nullable=True),
        sa.Column("family_key", sa.BigInteger(), nullable=True),
        sa.Column("merchant_category_id", sa.BigInteger(), nullable=True),
        sa.Column("attributes", sa.Text(), nullable=True),
        sa.Column("image", sa.Text(), nullable=True),
        sa.Column("url", sa.Text(), nullable=False),
        sa.Column("country", sa.Text(), nullable=False),
        sa.Column("currency", sa.Text(), nullable=False),
        sa.Column("price", sa.BigInteger(), nullable=False),
        sa.Column("original_price", sa.BigInteger(), nullable=True),
        sa.Column("reference_price", sa.BigInteger(), nullable=True),
        sa.Column("price_since", sa.BigInteger(), nullable=False),
        sa.Column("schedule", sa.Text(), nullable=True),
        sa.Column("reprice_at", sa.BigInteger(), nullable=True),
        sa.Column("availability", sa.Text(), nullable=False),
        sa.Column("stock", sa.BigInteger(), nullable=True),
        sa.Column("condition", sa.Text(), nullable=False),
        sa.Column("grade", sa.Text(), nullable=True),
        sa.Column("battery", sa.Text(), nullable=True),
        sa.Column("delivery_cost", sa.BigInteger(), nullable=True),
        sa.Column("delivery_days_min", sa.Integer(), nullable=True),
        sa.Column("delivery_days_max", sa.Integer(), nullable=True),
        sa.Column("created_at", sa.BigInteger(), nullable=False),
        sa.Column("history_from", sa.BigInteger(), nullable=True),
        sa.Column("pushed_at", sa.BigInteger(), nullable=True),
        sa.Column("held_since", sa.BigInteger(), nullable=True),
        sa.Column("unconfirmed_since", sa.BigInteger(), nullable=True),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_offers")),
        sa.UniqueConstraint("feed_id", "external_id", name=op.f("uq_offers_feed_id_external_id")),
    )
    with op.batch_alter_table("offers", schema=None) as batch_op:
        batch_op.create_index(
            "ix_offers_group",
            ["merchant_id", "item_group"],
            unique=False,
            sqlite_where=sa.text("item_group IS NOT NULL"),
            postgresql_where=sa.text("item_group IS NOT NULL"),
        )
        batch_op.create_index(
            "ix_offers_gtin",
            ["gtin"],
            unique=False,
            sqlite_where=sa.text("gtin IS NOT NULL"),
            postgresql_where=sa.text("gtin IS NOT NULL"),
        )
        batch_op.create_index(
            "ix_offers_held",
            ["feed_id"],
            unique=False,
            sqlite_where=sa.text("held_since IS NOT NULL"),
            postgresql_where=sa.text("held_since IS NOT NULL"),
        )
        batch_op.create_index(
            "ix_offers_identifier",
            ["identifier"],
            unique=False,
            sqlite_where=sa.text("identifier IS NOT NULL"),
            postgresql_where=sa.text("identifier IS NOT NULL"),
        )
        batch_op.create_index(
            "ix_offers_listing",
            ["listing_id"],
            unique=False,
            sqlite_where=sa.text("listing_id IS NOT NULL"),
            postgresql_where=sa.text("listing_id IS NOT NULL"),
        )
        batch_op.create_index(
            "ix_offers_match_due",
            ["merchant_id"],
            unique=False,
            sqlite_where=sa.text("match_due_at IS NOT NULL"),
            postgresql_where=sa.text("match_due_at IS NOT NULL"),
        )
        batch_op.create_index(
            "ix_offers_pushed",
            ["feed_id"],
            unique=False,
            sqlite_where=sa.text("pushed_at IS NOT NULL"),
            postgresql_where=sa.text("pushed_at IS NOT NULL"),
        )
        batch_op.create_index(
            "ix_offers_reprice",
            ["reprice_at"],
            unique=False,
            sqlite_where=sa.text("reprice_at IS NOT NULL"),
            postgresql_where=sa.text("reprice_at IS NOT NULL"),
        )
        batch_op.create_index(
            "ix_offers_unconfirmed",
            ["feed_id"],
            unique=False,
            sqlite_where=sa.text("unconfirmed_since IS NOT NULL"),
            postgresql_where=sa.text("unconfirmed_since IS NOT NULL"),
        )

    op.create_table(
        "one_time_codes",
        sa.Column("secret_hash", sa.Text(), nullable=False),
        sa.Column("purpose", sa.Text(), nullable=False),
        sa.Column("subject", sa.Text(), nullable=False),
        sa.Column("details", sa.Text(), nullable=False),
        sa.Column("expires_at", sa.BigInteger(), nullable=False),
        sa.PrimaryKeyConstraint("secret_hash", name=op.f("pk_one_time_codes")),
    )
    with op.batch_alter_table("one_time_codes", schema=None) as batch_op:
        batch_op.create_index(
            batch_op.f("ix_one_time_codes_expires_at"), ["expires_at"], unique=False
        )
        batch_op.create_index(batch_op.f("ix_one_time_codes_subject"), ["subject"], unique=False)

    op.create_table(
        "outbox",
        sa.Column("id", sa.BigInteger().with_variant(sa.Integer(), "sqlite"), nullable=False),
        sa.Column("key", sa.Text(), nullable=True),
        sa.Column("recipient", sa.Text(), nullable=False),
        sa.Column("subject", sa.Text(), nullable=False),
        sa.Column("body", sa.Text(), nullable=False),
        sa.Column("headers", sa.Text(), nullable=True),
        sa.Column("created_at", sa.BigInteger(), nullable=False),
        sa.Column("due_at", sa.BigInteger(), nullable=True),
        sa.Column("sent_at", sa.BigInteger(), nullable=True),
        sa.Column("attempts", sa.Integer(), server_default="0", nullable=False),
        sa.Column("last_error", sa.Text(), nullable=True),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_outbox")),
        sa.UniqueConstraint("key", name=op.f("uq_outbox_key")),
    )
    with op.batch_alter_table("outbox", schema=None) as batch_op:
        batch_op.create_index(batch_op.f("ix_outbox_created_at"), ["created_at"], unique=False)
        batch_op.create_index(
            "ix_outbox_due",
            ["due_at"],
            unique=False,
            sqlite_where=sa.text("due_at IS NOT NULL"),
            postgresql_where=sa.text("due_at IS NOT NULL"),
        )
        batch_op.create_index(
            "ix_outbox_failing",
            ["id"],
            unique=False,
            sqlite_where=sa.text("sent_at IS NULL AND last_error IS NOT NULL"),
            postgresql_where=sa.text("sent_at IS NULL AND last_error IS NOT NULL"),
        )

    op.create_table(
        "price_alerts",
        sa.Column("id", sa.BigInteger().with_variant(sa.Integer(), "sqlite"), nullable=False),
        sa.Column("email", sa.Text(), nullable=False),
        sa.Column("language", sa.Text(), nullable=False),
        sa.Column("listing_id", sa.BigInteger(), nullable=False),
        sa.Column("country", sa.Text(), nullable=False),
        sa.Column("currency", sa.Text(), nullable=False),
        sa.Column("second_hand", sa.Boolean(), nullable=False),
        sa.Column("target_price", sa.BigInteger(), nullable=False),
        sa.Column("created_at", sa.BigInteger(), nullable=False),
        sa.Column("confirmed_at", sa.BigInteger(), nullable=True),
        sa.Column("seen_revision", sa.BigInteger(), server_default="0", nullable=False),
        sa.Column("announced_price", sa.BigInteger(), nullable=True),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_price_alerts")),
        sqlite_autoincrement=True,
    )
    with op.batch_alter_table("price_alerts", schema=None) as batch_op:
        batch_op.create_index(batch_op.f("ix_price_alerts_email"), ["email"], unique=False)

    op.create_table(
        "price_points",
        sa.Column("offer_id", sa.BigInteger(), nullable=False),
        sa.Column("at", sa.BigInteger(), nullable=False),
        sa.Column("price", sa.BigInteger(), nullable=True),
        sa.Column("currency", sa.Text(), nullable=False),
        sa.Column("second_hand", sa.Boolean(), nullable=False),
        sa.PrimaryKeyConstraint("offer_id", "at", name=op.f("pk_price_points")),
        sqlite_with_rowid=False,
    )
    op.create_table(
        "prodid_entities",
        sa.Column("opid", sa.Text(), nullable=False),
        sa.Column("kind", sa.Text(), nullable=False),
        sa.Column("source_id", sa.BigInteger(), nullable=False),
        sa.Column("gtin", sa.Text(), nullable=True),
        sa.PrimaryKeyConstraint("opid", name=op.f("pk_prodid_entities")),
        sqlite_with_rowid=False,
    )
    op.create_table(
        "prodid_files",
        sa.Column("hash", sa.Text(), nullable=False),
        sa.Column("media_type", sa.Text(), nullable=False),
        sa.Column("size", sa.Integer(), nullable=False),
        sa.Column("content", sa.LargeBinary(), nullable=False),
        sa.PrimaryKeyConstraint("hash", name=op.f("pk_prodid_files")),
    )
    op.create_table(
        "prodid_history",
        sa.Column("id", sa.BigInteger().with_variant(sa.Integer(), "sqlite"), nullable=False),
        sa.Column("withdrawn_at", sa.BigInteger(), nullable=False),
        sa.Column("ended", sa.Text(), nullable=True),
        sa.Column("source_id", sa.BigInteger(), nullable=False),
        sa.Column("item", sa.Text(), nullable=False),
        sa.Column("variant", sa.Text(), nullable=True),
        sa.Column("family", sa.Text(), nullable=True),
        sa.Column("size", sa.Integer(), nullable=False),
        sa.Column("seen_at", sa.BigInteger(), nullable=False),
        sa.Column("older", sa.Text(), nullable=True),
        sa.Column("body", sa.Text(), nullable=False),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_prodid_history")),
    )
    with op.batch_alter_table("prodid_history", schema=None) as batch_op:
        batch_op.create_index(
            "ix_prodid_history_family",
            ["family"],
            unique=False,
            sqlite_where=sa.text("family IS NOT NULL"),
            postgresql_where=sa.text("family IS NOT NULL"),
        )
        batch_op.create_index("ix_prodid_history_item", ["item", "source_id"], unique=False)
        batch_op.create_index("ix_prodid_history_source", ["source_id", "id"], unique=False)
        batch_op.create_index(
            "ix_prodid_history_variant",
            ["variant"],
            unique=False,
            sqlite_where=sa.text("variant IS NOT NULL"),
            postgresql_where=sa.text("variant IS NOT NULL"),
        )

    op.create_table(
        "prodid_in_effect",
        sa.Column("record_id", sa.BigInteger(), nullable=False),
        sa.Column("position", sa.Integer(), nullable=False),
        sa.Column("source_id", sa.BigInteger(), nullable=False),
        sa.Column("fingerprint", sa.BigInteger(), nullable=False),
        sa.Column("gtin", sa.Text(), nullable=True),
        sa.Column("identifier", sa.Text(), nullable=True),
        sa.Column("family", sa.Text(), nullable=True),
        sa.Column("pack", sa.Text(), nullable=False),
        sa.Column("publishable", sa.Boolean(), nullable=False),
        sa.PrimaryKeyConstraint("record_id", "position", name=op.f("pk_prodid_in_effect")),
    )
    with op.batch_alter_table("prodid_in_effect", schema=None) as batch_op:
        batch_op.create_index(batch_op.f("ix_prodid_in_effect_gtin"), ["gtin"], unique=False)
        batch_op.create_index(
            batch_op.f("ix_prodid_in_effect_identifier"), ["identifier"], unique=False
        )
        batch_op.create_index(
            "ix_prodid_in_effect_source", ["source_id", "record_id"], unique=False
        )

    op.create_table(
        "prodid_names",
        sa.Column("name", sa.Text(), nullable=False),
        sa.Column("opid", sa.Text(), nullable=False),
        sa.PrimaryKeyConstraint("name", name=op.f("pk_prodid_names")),
        sqlite_with_rowid=False,
    )
    op.create_table(
        "prodid_records",
        sa.Column("id", sa.BigInteger().with_variant(sa.Integer(), "sqlite"), nullable=False),
        sa.Column("feed_id", sa.BigInteger(), nullable=False),
        sa.Column("key_hash", sa.BigInteger(), nullable=False),
        sa.Column("fingerprint", sa.BigInteger(), nullable=False),
        sa.Column("brand", sa.Text(), nullable=False),
        sa.Column("gtin", sa.Text(), nullable=True),
        sa.Column("identifier", sa.Text(), nullable=True),
        sa.Column("media_due_at", sa.BigInteger(), nullable=True),
        sa.Column("source_id", sa.BigInteger(), nullable=False),
        sa.Column("item", sa.Text(), nullable=False),
        sa.Column("variant", sa.Text(), nullable=True),
        sa.Column("family", sa.Text(), nullable=True),
        sa.Column("size", sa.Integer(), nullable=False),
        sa.Column("seen_at", sa.BigInteger(), nullable=False),
        sa.Column("older", sa.Text(), nullable=True),
        sa.Column("body", sa.Text(), nullable=False),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_prodid_records")),
        sqlite_autoincrement=True,
    )
    with op.batch_alter_table("prodid_records", schema=None) as batch_op:
        batch_op.create_index(
            "ix_prodid_records_family",
            ["family"],
            unique=False,
            sqlite_where=sa.text("family IS NOT NULL"),
            postgresql_where=sa.text("family IS NOT NULL"),
        )
        batch_op.create_index("ix_prodid_records_item", ["item", "source_id"], unique=False)
        batch_op.create_index(
            "ix_prodid_records_media",
            ["source_id"],
            unique=False,
            sqlite_where=sa.text("media_due_at IS NOT NULL"),
            postgresql_where=sa.text("media_due_at IS NOT NULL"),
        )
        batch_op.create_index("ix_prodid_records_source", ["source_id", "id"], unique=False)
        batch_op.create_index(
            "ix_prodid_records_variant",
            ["variant"],
            unique=False,
            sqlite_where=sa.text("variant IS NOT NULL"),
            postgresql_where=sa.text("variant IS NOT NULL"),
        )

    op.create_table(
        "prodid_sources",
        sa.Column("id", sa.BigInteger().with_variant(sa.Integer(), "sqlite"), nullable=False),
        sa.Column("name", sa.Text(), nullable=False),
        sa.Column("kind", sa.Text(), nullable=False),
        sa.Column("slug_host", sa.Text(), nullable=True),
        sa.Column("hosts", sa.Text(), nullable=True),
        sa.Column("document", sa.Text(), nullable=True),
        sa.Column("publisher", sa.Text(), nullable=True),
        sa.Column("contact", sa.Text(), nullable=True),
        sa.Column("license", sa.Text(), nullable=True),
        sa.Column("verified_by", sa.Text(), nullable=True),
        sa.Column("verified_at", sa.BigInteger(), nullable=True),
        sa.Column("due_at", sa.BigInteger(), nullable=True),
        sa.Column("crawled_at", sa.BigInteger(), nullable=True),
        sa.Column("last_crawl", sa.Text(), nullable=True),
        sa.Column("failing_since", sa.BigInteger(), nullable=True),
        sa.Column("lapsed_at", sa.BigInteger(), nullable=True),
        sa.Column("withdraw_at", sa.BigInteger(), nullable=True),
        sa.Column("records", sa.BigInteger(), server_default="0", nullable=False),
        sa.Column("ids_given", sa.BigInteger(), server_default="0", nullable=False),
        sa.Column("media_failed", sa.BigInteger(), server_default="0", nullable=False),
        sa.Column("changes", sa.BigInteger(), server_default="0", nullable=False),
        sa.Column("changes_applied", sa.BigInteger(), server_default="0", nullable=False),
        sa.Column("suggestions", sa.BigInteger(), server_default="0", nullable=False),
        sa.Column("suggestions_seen", sa.BigInteger(), server_default="0", nullable=False),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_prodid_sources")),
        sa.UniqueConstraint("name", name=op.f("uq_prodid_sources_name")),
        sa.UniqueConstraint("slug_host", name=op.f("uq_prodid_sources_slug_host")),
        sqlite_autoincrement=True,
    )
    with op.batch_alter_table("prodid_sources", schema=None) as batch_op:
        batch_op.create_index(batch_op.f("ix_prodid_sources_due_at"), ["due_at"], unique=False)

    op.create_table(
        "reviews",
        sa.Column("id", sa.BigInteger().with_variant(sa.Integer(), "sqlite"), nullable=False),
        sa.Column("listing_id", sa.BigInteger(), nullable=False),
        sa.Column("candidate_id", sa.BigInteger(), nullable=False),
        sa.Column("score", sa.Float(), nullable=False),
        sa.Column("benefit", sa.Float(), nullable=False),
        sa.Column("note", sa.Text(), nullable=False),
        sa.Column("created_at", sa.BigInteger(), nullable=False),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_reviews")),
        sa.UniqueConstraint(
            "listing_id", "candidate_id", name=op.f("uq_reviews_listing_id_candidate_id")
        ),
        sqlite_autoincrement=True,
    )
    with op.batch_alter_table("reviews", schema=None) as batch_op:
        batch_op.create_index(batch_op.f("ix_reviews_benefit"), ["benefit"], unique=False)
        batch_op.create_index(batch_op.f("ix_reviews_candidate_id"), ["candidate_id"], unique=False)

    op.create_table(
        "search_indexes",
        sa.Column("id", sa.Text(), nullable=False),
        sa.Column("revision", sa.BigInteger(), nullable=False),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_search_indexes")),
    )
    op.create_table(
        "shopper_reports",
        sa.Column("id", sa.BigInteger().with_variant(sa.Integer(), "sqlite"), nullable=False),
        sa.Column("listing_id", sa.BigInteger(), nullable=False),
        sa.Column("offer_id", sa.BigInteger(), nullable=True),
        sa.Column("kind", sa.Text(), nullable=False),
        sa.Column("note", sa.Text(), nullable=False),
        sa.Column("price", sa.BigInteger(), nullable=True),
        sa.Column("currency", sa.Text(), nullable=True),
        sa.Column("created_at", sa.BigInteger(), nullable=False),
        sa.Column("resolved_at", sa.BigInteger(), nullable=True),
        sa.Column("resolved_by", sa.Text(), nullable=True),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_shopper_reports")),
    )
    with op.batch_alter_table("shopper_reports", schema=None) as batch_op:
        batch_op.create_index(
            "ix_shopper_reports_open",
            ["listing_id"],
            unique=False,
            sqlite_where=sa.text("resolved_at IS NULL"),
            postgresql_where=sa.text("resolved_at IS NULL"),
        )

    op.create_table(
        "tasks",
        sa.Column("id", sa.Text(), nullable=False),
        sa.Column("job", sa.Text(), nullable=False),
        sa.Column("key", sa.Text(), nullable=True),
        sa.Column("merchant_id", sa.BigInteger(), nullable=True),
        sa.Column("arguments", sa.Text(), nullable=True),
        sa.Column("sealed_secret", sa.LargeBinary(), nullable=True),
        sa.Column("state", sa.Text(), nullable=False),
        sa.Column("due_at", sa.BigInteger(), nullable=False),
        sa.Column("interruptions", sa.Integer(), server_default="0", nullable=False),
        sa.Column("stage", sa.Text(), nullable=True),
        sa.Column("done", sa.BigInteger(), nullable=True),
        sa.Column("total", sa.BigInteger(), nullable=True),
        sa.Column("result", sa.Text(), nullable=True),
        sa.Column("error", sa.Text(), nullable=True),
        sa.Column("created_at", sa.BigInteger(), nullable=False),
        sa.Column("finished_at", sa.BigInteger(), nullable=True),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_tasks")),
    )
    with op.batch_alter_table("tasks", schema=None) as batch_op:
        batch_op.create_index("ix_tasks_state", ["state", "due_at"], unique=False)
        batch_op.create_index(
            "uq_tasks_open",
            ["job", "key"],
            unique=True,
            sqlite_where=sa.text("finished_at IS NULL"),
            postgresql_where=sa.text("finished_at IS NULL"),
        )

    op.create_table(
        "wanted_quotes",
        sa.Column(
            "offer_id",
            sa.BigInteger().with_variant(sa.Integer(), "sqlite"),
            autoincrement=False,
            nullable=False,
        ),
        sa.Column("feed_id", sa.BigInteger(), nullable=False),
        sa.Column("asked_at", sa.BigInteger(), nullable=True),
        sa.PrimaryKeyConstraint("offer_id", name=op.f("pk_wanted_quotes")),
    )
    with op.batch_alter_table("wanted_quotes", schema=None) as batch_op:
        batch_op.create_index("ix_wanted_quotes_feed", ["feed_id", "asked_at"], unique=False)

    op.create_table(
        "api_tokens",
        sa.Column("id", sa.BigInteger().with_variant(sa.Integer(), "sqlite"), nullable=False),
        sa.Column(
            "merchant_id", sa.BigInteger().with_variant(sa.Integer(), "sqlite"), nullable=False
        ),
        sa.Column("name", sa.Text(), nullable=False),
        sa.Column("secret_hash", sa.Text(), nullable=False),
        sa.Column("ending", sa.Text(), nullable=False),
        sa.Column("scopes", sa.Text(), nullable=False),
        sa.Column("code_hash", sa.Text(), nullable=True),
        sa.Column("created_at", sa.BigInteger(), nullable=False),
        sa.Column("last_used_at", sa.BigInteger(), nullable=True),
        sa.ForeignKeyConstraint(
            ["merchant_id"], ["merchants.id"], name=op.f("fk_api_tokens_merchant_id")
        ),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_api_tokens")),
        sa.UniqueConstraint("code_hash", name=op.f("uq_api_tokens_code_hash")),
        sa.UniqueConstraint("secret_hash", name=op.f("uq_api_tokens_secret_hash")),
        sqlite_autoincrement=True,
    )
    with op.batch_alter_table("api_tokens", schema=None) as batch_op:
        batch_op.create_index(
            batch_op.f("ix_api_tokens_merchant_id"), ["merchant_id"], unique=False
        )

    op.create_table(
        "decided_offers",
        sa.Column(
            "decision_id", sa.BigInteger().with_variant(sa.Integer(), "sqlite"), nullable=False
        ),
        sa.Column("offer_id", sa.BigInteger(), nullable=False),
        sa.Column("side", sa.Integer(), nullable=False),
        sa.ForeignKeyConstraint(
            ["decision_id"], ["decisions.id"], name=op.f("fk_decided_offers_decision_id")
        ),
        sa.PrimaryKeyConstraint("decision_id", "offer_id", name=op.f("pk_decided_offers")),
    )
    with op.batch_alter_table("decided_offers", schema=None) as batch_op:
        batch_op.create_index(batch_op.f("ix_decided_offers_offer_id"), ["offer_id"], unique=False)

    op.create_table(
        "feeds",
        sa.Column("id", sa.BigInteger().with_variant(sa.Integer(), "sqlite"), nullable=False),
        sa.Column(
            "merchant_id", sa.BigInteger().with_variant(sa.Integer(), "sqlite"), nullable=False
        ),
        sa.Column("url", sa.Text(), nullable=True),
        sa.Column("vertical", sa.Text(), nullable=True),
        sa.Column("currency", sa.Text(), nullable=True),
        sa.Column("country", sa.Text(), nullable=True),
        sa.Column("language", sa.Text(), nullable=True),
        sa.Column("state", sa.Text(), server_default="active", nullable=False),
        sa.Column("pull_interval_minutes", sa.Integer(), server_default="60", nullable=False),
        sa.Column("consecutive_failures", sa.Integer(), server_default="0", nullable=False),
        sa.Column("last_pulled_at", sa.BigInteger(), nullable=True),
        sa.Column("confirmed_at", sa.BigInteger(), nullable=True),
        sa.Column("offers_hidden", sa.Boolean(), server_default=sa.false(), nullable=False),
        sa.Column("indexed_as_shown", sa.Boolean(), nullable=True),
        sa.Column("origin", sa.Text(), nullable=True),
        sa.Column("auth", sa.Text(), server_default="none", nullable=False),
        sa.Column("auth_header", sa.Text(), nullable=True),
        sa.Column("paused_by", sa.Text(), nullable=True),
        sa.Column("next_pull_at", sa.BigInteger(), nullable=True),
        sa.Column("pull_request", sa.Text(), nullable=True),
        sa.Column("running_pull_id", sa.BigInteger(), nullable=True),
        sa.Column("interruptions", sa.Integer(), server_default="0", nullable=False),
        sa.Column("pages_key", sa.Text(), nullable=True),
        sa.Column("fetched_in_full_at", sa.BigInteger(), nullable=True),
        sa.Column("created_at", sa.BigInteger(), nullable=False),
        sa.ForeignKeyConstraint(
            ["merchant_id"], ["merchants.id"], name=op.f("fk_feeds_merchant_id")
        ),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_feeds")),
    )
    with op.batch_alter_table("feeds", schema=None) as batch_op:
        batch_op.create_index(batch_op.f("ix_feeds_merchant_id"), ["merchant_id"], unique=False)
        batch_op.create_index(batch_op.f("ix_feeds_next_pull_at"), ["next_pull_at"], unique=False)
        batch_op.create_index(
            "ix_feeds_requested",
            ["next_pull_at"],
            unique=False,
            sqlite_where=sa.text("pull_request IS NOT NULL"),
            postgresql_where=sa.text("pull_request IS NOT NULL"),
        )
        batch_op.create_index(
            "ix_feeds_running",
            ["running_pull_id"],
            unique=False,
            sqlite_where=sa.text("running_pull_id IS NOT NULL"),
            postgresql_where=sa.text("running_pull_id IS NOT NULL"),
        )
        batch_op.create_index(
            "uq_feeds_file",
            ["merchant_id", "vertical"],
            unique=True,
            sqlite_where=sa.text("url IS NULL"),
            postgresql_where=sa.text("url IS NULL"),
        )

    op.create_table(
        "merchant_categories",
        sa.Column("id", sa.BigInteger().with_variant(sa.Integer(), "sqlite"), nullable=False),
        sa.Column(
            "merchant_id", sa.BigInteger().with_variant(sa.Integer(), "sqlite"), nullable=False
        ),
        sa.Column("vertical", sa.Text(), nullable=False),
        sa.Column("path", sa.Text(), nullable=False),
        sa.Column("external_id", sa.Text(), nullable=False),
        sa.Column("google_category", sa.Text(), nullable=False),
        sa.Column("category_id", sa.Text(), nullable=True),
        sa.Column("approved_by", sa.Text(), nullable=True),
        sa.Column("approved_at", sa.BigInteger(), nullable=True),
        sa.Column("unapplied_changes", sa.BigInteger(), nullable=True),
        sa.Column("suggestions", sa.Text(), nullable=True),
        sa.Column("sample_titles", sa.Text(), nullable=True),
        sa.Column("offer_count", sa.BigInteger(), nullable=True),
        sa.Column("suggested_at", sa.BigInteger(), nullable=True),
        sa.Column("created_at", sa.BigInteger(), nullable=False),
        sa.ForeignKeyConstraint(
            ["merchant_id"], ["merchants.id"], name=op.f("fk_merchant_categories_merchant_id")
        ),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_merchant_categories")),
        sa.UniqueConstraint(
            "merchant_id",
            "vertical",
            "path",
            "external_id",
            "google_category",
            name="uq_merchant_categories",
        ),
    )
    with op.batch_alter_table("merchant_categories", schema=None) as batch_op:
        batch_op.create_index(
            "ix_merchant_categories_unapplied",
            ["id"],
            unique=False,
            sqlite_where=sa.text("unapplied_changes IS NOT NULL"),
            postgresql_where=sa.text("unapplied_changes IS NOT NULL"),
        )
        batch_op.create_index(
            "ix_merchant_categories_waiting",
            ["suggested_at"],
            unique=False,
            sqlite_where=sa.text("category_id IS NULL"),
            postgresql_where=sa.text("category_id IS NULL"),
        )

    op.create_table(
        "prodid_feeds",
        sa.Column("id", sa.BigInteger().with_variant(sa.Integer(), "sqlite"), nullable=False),
        sa.Column(
            "source_id", sa.BigInteger().with_variant(sa.Integer(), "sqlite"), nullable=False
        ),
        sa.Column("url", sa.Text(), nullable=False),
        sa.Column("read_at", sa.BigInteger(), nullable=True),
        sa.Column("validators", sa.Text(), nullable=True),
        sa.Column("lines_skipped", sa.BigInteger(), server_default="0", nullable=False),
        sa.Column("skipping_since", sa.BigInteger(), nullable=True),
        sa.Column("problems", sa.Text(), nullable=True),
        sa.ForeignKeyConstraint(
            ["source_id"], ["prodid_sources.id"], name=op.f("fk_prodid_feeds_source_id")
        ),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_prodid_feeds")),
        sqlite_autoincrement=True,
    )
    with op.batch_alter_table("prodid_feeds", schema=None) as batch_op:
        batch_op.create_index(batch_op.f("ix_prodid_feeds_source_id"), ["source_id"], unique=False)

    op.create_table(
        "prodid_grants",
        sa.Column("id", sa.BigInteger().with_variant(sa.Integer(), "sqlite"), nullable=False),
        sa.Column(
            "source_id", sa.BigInteger().with_variant(sa.Integer(), "sqlite"), nullable=False
        ),
        sa.Column("brand", sa.Text(), nullable=False),
        sa.Column("evidence", sa.Text(), nullable=False),
        sa.Column("granted_by", sa.Text(), nullable=False),
        sa.Column("granted_at", sa.BigInteger(), nullable=False),
        sa.Column("revoked_at", sa.BigInteger(), nullable=True),
        sa.ForeignKeyConstraint(
            ["source_id"], ["prodid_sources.id"], name=op.f("fk_prodid_grants_source_id")
        ),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_prodid_grants")),
    )
    with op.batch_alter_table("prodid_grants", schema=None) as batch_op:
        batch_op.create_index(batch_op.f("ix_prodid_grants_source_id"), ["source_id"], unique=False)

    op.create_table(
        "prodid_media",
        sa.Column(
            "record_id", sa.BigInteger().with_variant(sa.Integer(), "sqlite"), nullable=False
        ),
        sa.Column("position", sa.Integer(), nullable=False),
        sa.Column("source_id", sa.BigInteger(), nullable=False),
        sa.Column("url_hash", sa.BigInteger(), nullable=True),
        sa.Column("tried_at", sa.BigInteger(), nullable=False),
        sa.Column("file_hash", sa.Text(), nullable=True),
        sa.Column("failure", sa.Text(), nullable=True),
        sa.ForeignKeyConstraint(
            ["record_id"],
            ["prodid_records.id"],
            name=op.f("fk_prodid_media_record_id"),
            ondelete="CASCADE",
        ),
        sa.PrimaryKeyConstraint("record_id", "position", name=op.f("pk_prodid_media")),
    )
    with op.batch_alter_table("prodid_media", schema=None) as batch_op:
        batch_op.create_index(
            "ix_prodid_media_failed",
            ["source_id"],
            unique=False,
            sqlite_where=sa.text("failure IS NOT NULL"),
            postgresql_where=sa.text("failure IS NOT NULL"),
        )
        batch_op.create_index(batch_op.f("ix_prodid_media_file_hash"), ["file_hash"], unique=False)
        batch_op.create_index("ix_prodid_media_url", ["source_id", "url_hash"], unique=False)

    op.create_table(
        "prodid_sites",
        sa.Column("id", sa.BigInteger().with_variant(sa.Integer(), "sqlite"), nullable=False),
        sa.Column(
            "merchant_id", sa.BigInteger().with_variant(sa.Integer(), "sqlite"), nullable=False
        ),
        sa.Column("host", sa.Text(), nullable=False),
        sa.Column("deleted_at", sa.BigInteger(), nullable=True),
        sa.Column("publisher", sa.Text(), nullable=True),
        sa.Column("contact", sa.Text(), nullable=True),
        sa.Column("license", sa.Text(), nullable=True),
        sa.Column("wanted_domain", sa.Text(), nullable=True),
        sa.Column("domain", sa.Text(), nullable=True),
        sa.Column("upload", sa.Text(), nullable=True),
        sa.Column("feed_hash", sa.Text(), nullable=True),
        sa.Column("feed", sa.LargeBinary(), nullable=True),
        sa.ForeignKeyConstraint(
            ["merchant_id"], ["merchants.id"], name=op.f("fk_prodid_sites_merchant_id")
        ),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_prodid_sites")),
        sa.UniqueConstraint("host", name=op.f("uq_prodid_sites_host")),
    )
    with op.batch_alter_table("prodid_sites", schema=None) as batch_op:
        batch_op.create_index(
            batch_op.f("ix_prodid_sites_merchant_id"), ["merchant_id"], unique=False
        )

    op.create_table(
        "users",
        sa.Column("id", sa.BigInteger().with_variant(sa.Integer(), "sqlite"), nullable=False),
        sa.Column("email", sa.Text(), nullable=False),
        sa.Column("password_hash", sa.Text(), nullable=False),
        sa.Column("is_admin", sa.Boolean(), nullable=False),
        sa.Column(
            "merchant_id", sa.BigInteger().with_variant(sa.Integer(), "sqlite"), nullable=True
        ),
        sa.Column("created_at", sa.BigInteger(), nullable=False),
        sa.CheckConstraint("is_admin = (merchant_id IS NULL)", name="ck_users_one_role"),
        sa.ForeignKeyConstraint(
            ["merchant_id"], ["merchants.id"], name=op.f("fk_users_merchant_id")
        ),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_users")),
        sa.UniqueConstraint("email", name=op.f("uq_users_email")),
    )
    with op.batch_alter_table("users", schema=None) as batch_op:
        batch_op.create_index(batch_op.f("ix_users_merchant_id"), ["merchant_id"], unique=False)

    op.create_table(
        "feed_pages",
        sa.Column("feed_id", sa.BigInteger().with_variant(sa.Integer(), "sqlite"), nullable=False),
        sa.Column("number", sa.Integer(), nullable=False),
        sa.Column("url", sa.Text(), nullable=False),
        sa.Column("etag", sa.Text(), nullable=True),
        sa.Column("last_modified", sa.Text(), nullable=True),
        sa.Column("max_age_seconds", sa.Integer(), nullable=False),
        sa.Column("body_hash", sa.Text(), nullable=False),
        sa.Column("next_url", sa.Text(), nullable=True),
        sa.Column("generated_at", sa.BigInteger(), nullable=True),
        sa.Column("item_count", sa.Integer(), nullable=False),
        sa.Column("fingerprints", sa.LargeBinary(), nullable=False),
        sa.Column("problems", sa.LargeBinary(), nullable=False),
        sa.ForeignKeyConstraint(["feed_id"], ["feeds.id"], name=op.f("fk_feed_pages_feed_id")),
        sa.PrimaryKeyConstraint("feed_id", "number", name=op.f("pk_feed_pages")),
    )
    op.create_table(
        "feed_secrets",
        sa.Column("feed_id", sa.BigInteger().with_variant(sa.Integer(), "sqlite"), nullable=False),
        sa.Column("sealed", sa.LargeBinary(), nullable=False),
        sa.ForeignKeyConstraint(["feed_id"], ["feeds.id"], name=op.f("fk_feed_secrets_feed_id")),
        sa.PrimaryKeyConstraint("feed_id", name=op.f("pk_feed_secrets")),
    )
    op.create_table(
        "knowledge_documents",
        sa.Column("id", sa.BigInteger().with_variant(sa.Integer(), "sqlite"), nullable=False),
        sa.Column("feed_id", sa.BigInteger().with_variant(sa.Integer(), "sqlite"), nullable=False),
        sa.Column("feed_url", sa.Text(), nullable=False),
        sa.Column("url_hash", sa.BigInteger(), nullable=False),
        sa.Column("url", sa.Text(), nullable=False),
        sa.Column("content_hash", sa.BigInteger(), nullable=False),
        sa.Column("statements", sa.Text(), nullable=False),
        sa.Column("may_republish", sa.Boolean(), nullable=False),
        sa.Column("read_at", sa.BigInteger(), nullable=False),
        sa.Column("expires_at", sa.BigInteger(), nullable=True),
        sa.ForeignKeyConstraint(
            ["feed_id"],
            ["feeds.id"],
            name=op.f("fk_knowledge_documents_feed_id"),
            ondelete="CASCADE",
        ),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_knowledge_documents")),
        sa.UniqueConstraint(
            "feed_id", "url_hash", name=op.f("uq_knowledge_documents_feed_id_url_hash")
        ),
    )
    op.create_table(
        "logins",
        sa.Column("secret_hash", sa.Text(), nullable=False),
        sa.Column("user_id", sa.BigInteger().with_variant(sa.Integer(), "sqlite"), nullable=False),
        sa.Column("expires_at", sa.BigInteger(), nullable=False),
        sa.ForeignKeyConstraint(
            ["user_id"], ["users.id"], name=op.f("fk_logins_user_id"), ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("secret_hash", name=op.f("pk_logins")),
    )
    with op.batch_alter_table("logins", schema=None) as batch_op:
        batch_op.create_index(batch_op.f("ix_logins_expires_at"), ["expires_at"], unique=False)
        batch_op.create_index(batch_op.f("ix_logins_user_id"), ["user_id"], unique=False)

    op.create_table(
        "pulls",
        sa.Column("id", sa.BigInteger().with_variant(sa.Integer(), "sqlite"), nullable=False),
        sa.Column("feed_id", sa.BigInteger().with_variant(sa.Integer(), "sqlite"), nullable=False),
        sa.Column("outcome", sa.Text(), nullable=False),
        sa.Column("started_at", sa.BigInteger(), nullable=False),
        sa.Column("finished_at", sa.BigInteger(), nullable=True),
        sa.Column("stage", sa.Text(), nullable=True),
        sa.Column("done", sa.BigInteger(), nullable=True),
        sa.Column("total", sa.BigInteger(), nullable=True),
        sa.Column("http_status", sa.Integer(), nullable=True),
        sa.Column("fetch_seconds", sa.Float(), server_default="0", nullable=False),
        sa.Column("read_seconds", sa.Float(), server_default="0", nullable=False),
        sa.Column("write_seconds", sa.Float(), server_default="0", nullable=False),
        sa.Column("pages", sa.BigInteger(), server_default="0", nullable=False),
        sa.Column("wire_bytes", sa.BigInteger(), server_default="0", nullable=False),
        sa.Column("body_bytes", sa.BigInteger(), server_default="0", nullable=False),
        sa.Column("item_count", sa.BigInteger(), server_default="0", nullable=False),
        sa.Column("new", sa.BigInteger(), server_default="0", nullable=False),
        sa.Column("changed", sa.BigInteger(), server_default="0", nullable=False),
        sa.Column("unchanged", sa.BigInteger(), server_default="0", nullable=False),
        sa.Column("returned", sa.BigInteger(), server_default="0", nullable=False),
        sa.Column("retired", sa.BigInteger(), server_default="0", nullable=False),
        sa.Column("held", sa.BigInteger(), server_default="0", nullable=False),
        sa.Column("invalid", sa.BigInteger(), server_default="0", nullable=False),
        sa.Column("failure", sa.Text(), nullable=True),
        sa.Column("report", sa.Text(), nullable=True),
        sa.ForeignKeyConstraint(["feed_id"], ["feeds.id"], name=op.f("fk_pulls_feed_id")),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_pulls")),
        sqlite_autoincrement=True,
    )
    with op.batch_alter_table("pulls", schema=None) as batch_op:
        batch_op.create_index("ix_pulls_feed", ["feed_id", "id"], unique=False)
        batch_op.create_index(batch_op.f("ix_pulls_started_at"), ["started_at"], unique=False)

    op.create_table(
        "push_endpoints",
        sa.Column("feed_id", sa.BigInteger().with_variant(sa.Integer(), "sqlite"), nullable=False),
        sa.Column("url", sa.Text(), nullable=False),
        sa.Column("salt", sa.Text(), nullable=False),
        sa.Column("max_age_seconds", sa.Integer(), nullable=False),
        sa.Column("requests", sa.BigInteger(), server_default="0", nullable=False),
        sa.Column("failures", sa.Integer(), server_default="0", nullable=False),
        sa.Column("next_request_at", sa.BigInteger(), nullable=True),
        sa.Column("answered_at", sa.BigInteger(), nullable=True),
        sa.Column("last_problem", sa.Text(), nullable=True),
        sa.ForeignKeyConstraint(["feed_id"], ["feeds.id"], name=op.f("fk_push_endpoints_feed_id")),
        sa.PrimaryKeyConstraint("feed_id", name=op.f("pk_push_endpoints")),
    )
    op.create_table(
        "knowledge_subjects",
        sa.Column("id", sa.BigInteger().with_variant(sa.Integer(), "sqlite"), nullable=False),
        sa.Column(
            "document_id", sa.BigInteger().with_variant(sa.Integer(), "sqlite"), nullable=False
        ),
        sa.Column("key", sa.Text(), nullable=False),
        sa.Column("sku", sa.Text(), nullable=True),
        sa.Column("gtin", sa.Text(), nullable=True),
        sa.Column("identifier", sa.Text(), nullable=True),
        sa.Column("has_facts", sa.Boolean(), nullable=False),
        sa.ForeignKeyConstraint(
            ["document_id"],
            ["knowledge_documents.id"],
            name=op.f("fk_knowledge_subjects_document_id"),
            ondelete="CASCADE",
        ),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_knowledge_subjects")),
    )
    with op.batch_alter_table("knowledge_subjects", schema=None) as batch_op:
        batch_op.create_index(
            batch_op.f("ix_knowledge_subjects_document_id"), ["document_id"], unique=False
        )
        batch_op.create_index(batch_op.f("ix_knowledge_subjects_gtin"), ["gtin"], unique=False)
        batch_op.create_index(
            batch_op.f("ix_knowledge_subjects_identifier"), ["identifier"], unique=False
        )
        batch_op.create_index(batch_op.f("ix_knowledge_subjects_sku"), ["sku"], unique=False)
