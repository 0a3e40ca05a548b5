"""Reads an item's identifiers. A bad one is a warning: the offer is matched without it."""

import re
from typing import Any

from feeds import identifiers
from feeds.fields import Findings
from feeds.item import Item
from feeds.problems import quote

_SCIENTIFIC = re.compile(r"[0-9]+(?:[.,][0-9]+)?[eE]\+?[0-9]+")

# The one identifier of each vertical that has any, beside products.
VERTICAL_IDENTIFIERS = {
    "vehicles": ("vin", identifiers.vin_identifier, "vin_invalid"),
    "apartments": ("cadastre_number", identifiers.cadastre_identifier, "identifier_placeholder"),
    "tickets": ("event_id", identifiers.event_identifier, "identifier_placeholder"),
}


def identify_product(item: Item, given: dict[str, Any], found: Findings) -> None:
    if gtin := found.optional(given.get("gtin"), "identifiers.gtin"):
        # A data frame writes a column of numbers with ".0", and loses no digit by it.
        item.gtin = identifiers.canonical_gtin(gtin.removesuffix(".0"))
        if item.gtin is None:
            _explain_gtin(gtin, found)
    if mpn := found.optional(given.get("mpn"), "identifiers.mpn"):
        item.identifier = identifiers.mpn_identifier(item.brand, mpn)
        if item.identifier or identifiers.normalise_mpn(mpn):
            item.mpn = mpn
        else:
            found.note("identifier_placeholder", "identifiers.mpn", f"{quote(mpn)} is no MPN.")


def identify_by_attribute(item: Item, vertical: str, found: Findings) -> None:
    name, normalise, code = VERTICAL_IDENTIFIERS[vertical]
    if text := item.attributes.get(name):
        item.identifier = normalise(text)
        if item.identifier is None:
            del item.attributes[name]
            found.note(code, f"identifiers.{name}", f"{quote(text)} is not a real {name}.")


def _explain_gtin(text: str, found: Findings) -> None:
    digits = identifiers.gtin_digits(text)
    if _SCIENTIFIC.fullmatch(text):
        code, fault = "gtin_spreadsheet", "is what a spreadsheet makes of a long number"
    elif identifiers.has_check_digit(digits) or not identifiers.normalise_mpn(text):
        code, fault = "identifier_placeholder", "is no product's GTIN"
    elif not (digits.isascii() and digits.isdigit()):
        code, fault = "gtin_invalid", "has more than digits in it"
    elif len(digits) in (8, 12, 13, 14):
        code, fault = "gtin_invalid", "has a wrong check digit"
    else:
        code, fault = "gtin_invalid", f"has {len(digits)} digits, not 8, 12, 13 or 14"
    found.note(code, "identifiers.gtin", f"{quote(text)} {fault}.")
