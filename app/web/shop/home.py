"""The home page, the category tree and the page on how we rank."""

from typing import NamedTuple

from app.catalog.categories.taxonomy import Category, category
from app.catalog.search.overview import category_counts, popular, price_drops
from app.web.shop.view import View, current_view, shop

_CARDS = 10


class Branch(NamedTuple):
    category: Category
    listings: int
    below: list["Branch"]


@shop.get("/")
def home() -> str:
    view = current_view()
    drops = price_drops(view.runtime, view.market, _CARDS)
    return view.render(
        "shop/home.html",
        "/",
        drops=[hit for hit in drops if hit.vertical != "jobs"],
        popular=popular(view.runtime, view.market, _CARDS),
        branches=_branches(view, None, depth=1),
        listing_count=view.markets.get(view.market, 0),
    )


@shop.get("/categories")
def categories() -> str:
    view = current_view()
    return view.render("shop/categories.html", "/categories", roots=_branches(view, None, depth=3))


@shop.get("/how-we-rank")
def how_we_rank() -> str:
    return current_view().render("shop/how_we_rank.html", "/how-we-rank")


def _branches(view: View, parent: str | None, depth: int) -> list[Branch]:
    """Only categories that have something on offer."""
    counts = category_counts(view.runtime, view.market, parent)
    return [
        Branch(child, count, _branches(view, key, depth - 1) if depth > 1 else [])
        for key, count in counts.items()
        if (child := category(key))
    ]
