"""How other parts of the application add a section or a head link to listing pages."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any, NamedTuple

from flask import Flask, current_app
from sqlalchemy import Connection

from app.catalog.listing_view import Listing, Offer

_REGISTRY = "listing page additions"


class Addition(NamedTuple):
    template: str | None  # sees `addition.context`, and the page's `view`, `listing` and `_`
    context: Mapping[str, Any]
    head_links: Sequence[tuple[str, str, str]] = ()  # rel, type, href


# Given the market's offers in order. It runs whenever a page is made, so it must be quick.
Source = Callable[[Connection, Listing, Sequence[Offer]], Addition | None]


def add_to_listing_page(app: Flask, source: Source) -> None:
    app.extensions.setdefault(_REGISTRY, []).append(source)


def additions_to(
    connection: Connection, listing: Listing, offers: Sequence[Offer]
) -> list[Addition]:
    sources: list[Source] = current_app.extensions.get(_REGISTRY, [])
    return [addition for source in sources if (addition := source(connection, listing, offers))]
