"""Chooses the one delivery that stands for a Google Merchant item in the feed's country."""

from typing import Any

from feeds.fields import Findings
from feeds.prices import PriceError, Units, read_amount

_AREAS = ("region", "postal_code", "location_id", "location_group_name")
_COUNTRY_ALIASES = {"UK": "GB"}


def read_shipping(
    record: dict[str, list[Any]], country: str, currency: str, price: int, found: Findings
) -> dict[str, Any] | None:
    """The cheapest service to the whole country, or else the dearest to a part of it."""
    services = _in_country(record.get("shipping", []), country)
    delivery: dict[str, Any] = {}
    if services:
        everywhere = [service for service in services if service.keys().isdisjoint(_AREAS)]
        priced = [
            (cost, service)
            for service in everywhere or services
            if (cost := _amount(service.get("price"), currency, "shipping", found)) is not None
        ]
        choose = min if everywhere else max
        cost, service = choose(priced, key=lambda pair: pair[0], default=(None, services[0]))
        delivery = {
            "cost": None if cost is None else Units(cost),
            "days_min": _days("min", service, record, found),
            "days_max": _days("max", service, record, found),
        }
    for rule in _in_country(record.get("free_shipping_threshold", []), country):
        least = _amount(rule.get("price_threshold"), currency, "free_shipping_threshold", found)
        if least is not None and price >= least:
            delivery["cost"] = 0
    return delivery or None


def _in_country(groups: list[dict[str, str]], country: str) -> list[dict[str, str]]:
    chosen = []
    for group in groups:
        code = group.get("country", country).strip().upper()
        if _COUNTRY_ALIASES.get(code, code) == country:
            chosen.append(group)
    return chosen


def _amount(text: str | None, currency: str, field: str, found: Findings) -> int | None:
    if text is None:
        return None
    try:
        units = read_amount(text, currency)
    except PriceError as error:
        found.note("value_ignored", field, str(error))
        return None
    if units < 0:
        found.ignore(field, text, "0 or more")
        return None
    return units


def _days(
    bound: str, service: dict[str, str], record: dict[str, list[Any]], found: Findings
) -> int | None:
    """Handling plus transit. Handling alone does not say when a parcel arrives."""
    transit = found.whole_number(service.get(f"{bound}_transit_time"), "shipping")
    if transit is None:
        return None
    name = f"{bound}_handling_time"
    handling = service.get(name) or (record[name][0] if name in record else None)
    return transit + (found.whole_number(handling, name) or 0)
