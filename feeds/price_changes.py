"""Checks a change to one offer's price or stock, by the rules that its feed is held to."""

from typing import Any

import msgspec
from msgspec import UNSET

from feeds.fields import Findings, is_blank
from feeds.item import Item
from feeds.item_rules import check_availability, check_currency, check_original_price, check_price


class ChangeDraft(msgspec.Struct, gc=False):
    """A change as it was sent. What is left out stays; null clears the original price or stock."""

    external_id: Any = None
    price: Any = UNSET
    currency: Any = None
    original_price: Any = UNSET
    availability: Any = None
    stock: Any = UNSET


def check_change(draft: ChangeDraft, price: int, currency: str, found: Findings) -> dict[str, Any]:
    """The values to set, unless `found` gains an error. `price` and `currency` are the offer's."""
    values: dict[str, Any] = {}
    if (named := check_currency(draft.currency, found)) and named != currency:
        found.note("currency_mismatch", "currency", f"The offer is in {currency}, not {named}.")
    if draft.price is not UNSET:
        price = values["price"] = check_price(draft.price, currency, found)
    if draft.original_price is not UNSET:
        priced = Item("", "", "", price, currency)
        values["original_price"] = check_original_price(draft.original_price, priced, found)
    if not is_blank(draft.availability):
        values["availability"] = check_availability(draft.availability, found)
    if draft.stock is not UNSET:
        values["stock"] = found.whole_number(draft.stock, "stock")
    if not values:
        found.note("change_empty", None, "The change sets no price, availability or stock.")
    return values
