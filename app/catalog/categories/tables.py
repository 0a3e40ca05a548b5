"""Merchants' own categories, and what each maps to."""

from sqlalchemy import Column, ForeignKey, Table, Text, UniqueConstraint

from app.database.schema import Id, Moment, main_metadata

merchant_categories = Table(
    "merchant_categories",
    main_metadata,
    Column("id", Id, primary_key=True),
    Column("merchant_id", ForeignKey("merchants.id"), nullable=False),
    Column("vertical", Text, nullable=False),
    # As the merchant sent them; empty where it sent none.
    Column("path", Text, nullable=False),
    Column("external_id", Text, nullable=False),
    Column("google_category", Text, nullable=False),
    Column("category_id", Text),  # in our taxonomy; NULL until a mapping is approved
    Column("created_at", Moment, nullable=False),
    UniqueConstraint(
        "merchant_id",
        "vertical",
        "path",
        "external_id",
        "google_category",
        name="uq_merchant_categories",
    ),
)
