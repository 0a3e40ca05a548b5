"""Checks a change to one offer's price or stock, by the rules that its feed is held to."""

from typing import Any

import msgspec
from msgspec import UNSET, UnsetType

from feeds.fields import Findings, is_blank
from feeds.item import Item
from feeds.item_rules import check_availability, check_currency, check_original_price, check_price
from feeds.problems import Problem


class ChangeDraft(msgspec.Struct, gc=False):
    """A change as it was sent. What is left out stays as it is."""

    external_id: Any = None
    price: Any = UNSET
    currency: Any = None
    original_price: Any = UNSET
    availability: Any = None
    stock: Any = None


class Terms(msgspec.Struct, gc=False):
    """What a valid change sets. None leaves a value alone, but clears `original_price`."""

    price: int | None = None
    original_price: int | UnsetType | None = UNSET
    availability: str | None = None
    stock: int | None = None


def check_change(
    draft: ChangeDraft, price: int, currency: str
) -> tuple[Terms | None, list[Problem]]:
    """`price` and `currency` are the offer's. The terms are None if there is an error."""
    found, terms = Findings(), Terms()
    if (named := check_currency(draft.currency, found)) and named != currency:
        found.note("currency_mismatch", "currency", f"The offer is in {currency}, not {named}.")
    if draft.price is not UNSET:
        price = terms.price = check_price(draft.price, currency, found)
    if draft.original_price is not UNSET:
        item = Item("", "", "", price, currency)
        terms.original_price = check_original_price(draft.original_price, item, found)
    if not is_blank(draft.availability):
        terms.availability = check_availability(draft.availability, found)
    terms.stock = found.count(draft.stock, "stock")
    if terms == Terms() and not found.has_error():
        found.note("change_empty", None, "The change sets no price, availability or stock.")
    return None if found.has_error() else terms, found
