"""Every listing's path, in runs of consecutive ids, so that any run costs the same to read."""

from sqlalchemy import Connection, exists, func, select

from app.catalog.addresses import listing_path
from app.catalog.tables import listings, offers
from app.merchants.tables import APPROVED, merchants

RUN_LENGTH = 10_000


def run_count(connection: Connection) -> int:
    last_id = connection.scalar(select(func.max(listings.c.id))) or 0
    return -(-last_id // RUN_LENGTH)


def paths_in_run(connection: Connection, run: int) -> list[str]:
    """Runs count from 1. Only listings on which an approved merchant has, or had, an offer."""
    offered = exists().where(
        offers.c.listing_id == listings.c.id,
        merchants.c.id == offers.c.merchant_id,
        merchants.c.status == APPROVED,
    )
    rows = connection.execute(
        select(listings.c.id, listings.c.slug)
        .where(listings.c.id.between((run - 1) * RUN_LENGTH + 1, run * RUN_LENGTH))
        .where(listings.c.merged_into.is_(None), offered)
        .order_by(listings.c.id)
    )
    return [listing_path(listing_id, slug) for listing_id, slug in rows]
