"""Google's product categories, by id or by path, as categories of ours."""

from functools import cache, lru_cache
from html import unescape

from app.catalog.categories.taxonomy import (
    PRODUCTS,
    Category,
    all_categories,
    categories_by_name,
    children,
    name_key,
)
from app.catalog.categories.vocabulary import categories_called


@lru_cache(maxsize=8192)
def category_for_google(stated: str | None) -> str | None:
    """Our category for "267", for a path, or for "267 - " and its path. None if it is unknown."""
    if not stated:
        return None
    number = stated.partition(" - ")[0].strip()
    if number.isdigit():
        return _by_google_id().get(number)
    found = _by_path([name_key(step) for step in unescape(stated).split(">")])
    return found.id if found else None


@cache
def _by_google_id() -> dict[str, str]:
    """Our tree is finer, so several of ours share an id: the highest of them stands for it."""
    deepest_first = sorted(all_categories().values(), key=lambda c: (-c.id.count("-"), -c.number))
    return {each.google_id: each.id for each in deepest_first if each.google_id}


def _by_path(steps: list[str]) -> Category | None:
    """Our tree grew from Google's, so most paths are the same, and the rest end in a known name."""
    place = all_categories()[PRODUCTS]
    for step in steps:
        below = (c for c in children(place.id) if step in map(name_key, c.names.values()))
        if (same := next(below, None)) is None:
            return _renamed(place, steps[-1]) if place.parent_id else None
        place = same
    return place


def _renamed(above: Category, name: str) -> Category | None:
    named = [*categories_by_name().get(name, ()), *categories_called(name)]
    found = {each.id: each for each in named if above.holds(each) and each is not above}
    # Of several, only one that has a Google id of its own can be meant.
    own = [c for c in found.values() if _by_google_id().get(c.google_id or "") == c.id]
    likely = own or list(found.values())
    return likely[0] if len(likely) == 1 else None
