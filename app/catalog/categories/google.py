"""Google's product categories, by id or by path, as categories of ours."""

from functools import cache, lru_cache

from app.catalog.categories.taxonomy import (
    PRODUCTS,
    Category,
    all_categories,
    categories_by_name,
    name_key,
)


@lru_cache(maxsize=8192)
def category_for_google(stated: str | None) -> str | None:
    """Our category for "267", for a path, or for "267 - " and its path. None if it is unknown."""
    if not stated:
        return None
    number = stated.partition(" - ")[0].strip()
    if number.isdigit():
        return _by_google_id().get(number)
    found = _by_path([name_key(step) for step in stated.replace("&gt;", ">").split(">")])
    return found.id if found else None


@cache
def _by_google_id() -> dict[str, str]:
    """Our tree is finer, so several of ours share an id: the highest of them stands for it."""
    deepest_first = sorted(all_categories().values(), key=lambda c: (-c.id.count("-"), -c.number))
    return {each.google_id: each.id for each in deepest_first if each.google_id}


def _by_path(steps: list[str]) -> Category | None:
    return None
