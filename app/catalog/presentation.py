"""A listing takes its title, picture, attributes, category and family from its offers."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple, TypeVar

from sqlalchemy import Connection, select

from app.catalog.addresses import slug_of
from app.catalog.categories.tables import merchant_categories
from app.catalog.incoming import hash63
from app.catalog.members import Member, members_by_listing
from app.catalog.tables import LIVE, listings
from app.catalog.writing import CatalogWrite
from app.database.bulk import among, insert_rows, update_rows
from app.database.schema import to_json, to_micros
from matching.titles import best_title
from matching.variants import family_key

T = TypeVar("T")


_PRESENTED = ("title", "brand", "image", "attributes", "category_id")
_Presented = tuple[str, str | None, str | None, str | None, str | None]


class NewListing(NamedTuple):
    id: int
    vertical: str
    members: Sequence[Member]


def create_listings(write: CatalogWrite, new: Sequence[NewListing]) -> None:
    categories = _approved_categories(write.connection, (listing.members for listing in new))
    stamps = (to_micros(write.now), write.revision)
    rows = []
    for listing_id, vertical, members in new:
        shown = _present(members, categories)
        family = _family(vertical, shown[0], shown[1])
        rows.append((listing_id, vertical, slug_of(shown[0]), *stamps, *shown, family))
    columns = ("id", "vertical", "slug", "created_at", "revision", *_PRESENTED, "family_key")
    insert_rows(write.connection, listings, columns, rows)


def refresh_listings(write: CatalogWrite, listing_ids: Iterable[int | None]) -> None:
    """Present these listings anew from their offers, and touch them."""
    ids = set(filter(None, listing_ids))
    if not ids:
        return
    members = members_by_listing(write.connection, ids)
    present_again(write, members)
    write.touch(ids - members.keys())


def present_again(write: CatalogWrite, members: Mapping[int, Sequence[Member]]) -> None:
    """The same, for a caller that has each listing's offers at hand."""
    if not members:
        return
    categories = _approved_categories(write.connection, members.values())
    listing = listings.c
    current = select(listing.id, listing.vertical, listing.title, listing.brand, listing.family_key)
    rows = []
    for listing_id, vertical, title, brand, family in write.connection.execute(
        current.where(among(listing.id, members))
    ).all():
        shown = _present(members[listing_id], categories)
        if shown[:2] != (title, brand):
            family = _family(vertical, shown[0], shown[1])
        rows.append((*shown, family, write.revision, listing_id))
    update_rows(write.connection, listings, (*_PRESENTED, "family_key", "revision"), rows)


def _present(members: Sequence[Member], categories: dict[int | None, str]) -> _Presented:
    """`members` come oldest first, and the oldest wins ties."""
    if len(members) == 1:
        (only,) = members
        category = categories.get(only.merchant_category_id)
        return only.title, only.brand, only.image, only.attributes, category
    live = [member for member in members if member.state == LIVE] or members
    # A second-hand offer's picture may show that one unit's wear.
    pictured = [m for m in live if m.image and m.condition == "new"] or [m for m in live if m.image]
    return (
        # Retired offers keep their vote, so that the title does not change as shops come and go.
        best_title(member.title for member in members),
        _most_common([member.brand for member in members]),
        pictured[0].image if pictured else None,
        _agreed_attributes(live),
        _most_common([categories.get(member.merchant_category_id) for member in members]),
    )


def _most_common(values: list[T]) -> T | None:
    given = [value for value in values if value is not None]
    if len(given) <= 2:
        return given[0] if given else None
    return Counter(given).most_common(1)[0][0]


def _agreed_attributes(members: Sequence[Member]) -> str | None:
    distinct = {member.attributes for member in members if member.attributes}
    if len(distinct) <= 1:
        return next(iter(distinct), None)
    stated = defaultdict(list)
    for member in members:
        for name, value in member.decoded_attributes().items():
            stated[name].append(value)
    return to_json({name: max(values, key=values.count) for name, values in stated.items()})


def _family(vertical: str, title: str, brand: str | None) -> int | None:
    key = family_key(title, brand) if vertical == "products" else None
    return hash63(key.encode()) if key else None


def _approved_categories(
    connection: Connection, groups: Iterable[Sequence[Member]]
) -> dict[int | None, str]:
    mapping = merchant_categories.c
    ids = {member.merchant_category_id for members in groups for member in members}
    query = select(mapping.id, mapping.category_id).where(
        among(mapping.id, filter(None, ids)), mapping.category_id.is_not(None)
    )
    return {row.id: row.category_id for row in connection.execute(query)}
