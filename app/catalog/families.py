"""Listings that differ only in colour, capacity or size."""

from collections.abc import Sequence
from typing import Any

from sqlalchemy import Connection, Row, bindparam, select, union

from app.catalog.tables import LIVE, identifier_links, listings, offers

MOST_RELATIVES = 60


def _relatives_query() -> Any:
    own, theirs = offers.alias("own"), offers.alias("theirs")
    own_link, their_link = identifier_links.alias(), identifier_links.alias()
    on_this_listing = own.c.listing_id == bindparam("listing_id")
    by_title = select(listings.c.id).where(listings.c.family_key == bindparam("family_key"))
    by_merchant = select(theirs.c.listing_id).where(
        on_this_listing,
        theirs.c.merchant_id == own.c.merchant_id,
        theirs.c.item_group == own.c.item_group,
        theirs.c.state == LIVE,
    )
    by_brand = select(theirs.c.listing_id).where(
        on_this_listing,
        own_link.c.gtin == own.c.gtin,
        their_link.c.source == own_link.c.source,
        their_link.c.family == own_link.c.family,
        theirs.c.gtin == their_link.c.gtin,
    )
    bounded = (
        select(way.limit(MOST_RELATIVES * 4).correlate(None).subquery())
        for way in (by_title, by_merchant, by_brand)
    )
    return (
        select(listings)
        .where(listings.c.id.in_(union(*bounded)), listings.c.id != bindparam("listing_id"))
        .where(listings.c.merged_into.is_(None))
        .order_by(listings.c.id)
        .limit(MOST_RELATIVES)
    )


_RELATIVES = _relatives_query()


def relatives(connection: Connection, listing: Any) -> Sequence[Row[Any]]:
    """The rest of a listing's family: by title, a merchant's item group or a brand's word."""
    known = {"listing_id": listing.id, "family_key": listing.family_key}
    return connection.execute(_RELATIVES, known).all()
