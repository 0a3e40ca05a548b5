"""What ties each host's index to this database."""

from sqlalchemy import BigInteger, Column, Table, Text

from app.database.schema import main_metadata

# Written before an index commits. A database that lacks the row, or has a lower revision in it,
# is another database or an older copy of this one.
search_indexes = Table(
    "search_indexes",
    main_metadata,
    Column("id", Text, primary_key=True),
    Column("revision", BigInteger, nullable=False),
)
