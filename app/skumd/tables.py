"""Knowledge from merchants' documents. It names no listing: see `attachment`."""

from sqlalchemy import BigInteger, Boolean, Column, ForeignKey, Table, Text, UniqueConstraint

from app.database.schema import Id, Json, Moment, main_metadata

knowledge_documents = Table(
    "knowledge_documents",
    main_metadata,
    Column("id", Id, primary_key=True),
    Column("feed_id", ForeignKey("feeds.id", ondelete="CASCADE"), nullable=False),
    Column("feed_url", Text, nullable=False),  # it is void once the feed has another address
    Column("url_hash", BigInteger, nullable=False),
    Column("url", Text, nullable=False),
    Column("content_hash", BigInteger, nullable=False),
    Column("statements", Json, nullable=False),  # of feeds.skumd.knowledge.Statement
    Column("may_republish", Boolean, nullable=False),
    Column("read_at", Moment, nullable=False),  # when it first had this content
    Column("expires_at", Moment),
    UniqueConstraint("feed_id", "url_hash"),
)

knowledge_subjects = Table(
    "knowledge_subjects",
    main_metadata,
    Column("id", Id, primary_key=True),
    Column(
        "document_id",
        ForeignKey("knowledge_documents.id", ondelete="CASCADE"),
        nullable=False,
        index=True,
    ),
    Column("key", Text, nullable=False),
    Column("sku", Text, index=True),
    Column("gtin", Text, index=True),
    Column("identifier", Text, index=True),
    Column("has_facts", Boolean, nullable=False),  # that our own documents may carry
)
