"""What the title matcher has learned from this catalogue."""

from sqlalchemy import Column, Float, Integer, Table, Text

from app.database.schema import Id, Moment, main_metadata

# One row for each refit. Only the latest adopted one keeps its model.
matching_refits = Table(
    "matching_refits",
    main_metadata,
    Column("id", Id, primary_key=True),
    Column("refitted_at", Moment, nullable=False),
    Column("base", Text, nullable=False),  # a digest of the model file that it started from
    Column("evidence", Integer, nullable=False),  # offers matched by GTIN, and decisions, by then
    Column("f1_before", Float),  # on the pairs set aside; NULL if there were too few
    Column("f1_after", Float),
    Column("model", Text),
)
