"""What a home page shows: the markets, the categories, price drops and popular listings."""

from typing import Any

from tantivy import Query

from app.catalog.search.facets import count_categories, next_level
from app.catalog.search.finding import find
from app.catalog.search.folder import current_view
from app.catalog.search.hits import oldest_drop
from app.catalog.search.queries import has
from app.catalog.search.results import Hit, Market, Search
from app.runtime import Runtime

_MOST_MARKETS = 1000


def markets(runtime: Runtime) -> dict[Market, int]:
    """Each market that has shown offers, with its number of listings, largest first."""
    view = current_view(runtime)

    def count() -> dict[Market, int]:
        wanted = {"n": {"terms": {"field": "market", "size": _MOST_MARKETS}}}
        buckets: list[Any] = view.searcher.aggregate(Query.all_query(), wanted)["n"]["buckets"]
        buckets.sort(key=lambda bucket: (-bucket["doc_count"], bucket["key"]))
        return {Market(*bucket["key"].split("-")): bucket["doc_count"] for bucket in buckets}

    return view.remember("markets", count)


def category_counts(runtime: Runtime, market: Market, parent: str | None = None) -> dict[str, int]:
    """The next level's categories that have listings, largest first.

    With no parent, that is the top categories of products and the other verticals.
    """
    view = current_view(runtime)
    return view.remember(
        ("categories", market, parent),
        lambda: count_categories(view, has("market", market.code), next_level(parent)),
    )


def price_drops(runtime: Runtime, market: Market, limit: int) -> list[Hit]:
    """The largest real drops of the last 30 days."""
    return _remembered_hits(runtime, Search(market, sort="drop", page_size=limit))


def popular(runtime: Runtime, market: Market, limit: int, category: str | None = None) -> list[Hit]:
    """The listings that most shops offer."""
    return _remembered_hits(runtime, Search(market, category=category, page_size=limit))


def _remembered_hits(runtime: Runtime, search: Search) -> list[Hit]:
    question = "hits", repr(search), oldest_drop(runtime.now())
    return current_view(runtime).remember(
        question, lambda: find(runtime, search, with_counts=False).hits
    )
