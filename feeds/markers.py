"""Moves condition, grade and battery markers from a product's title to its offer."""

from functools import cache
from pathlib import Path

from feeds.item import Item


class Markers:
    vocabulary = None

    def move_to_offer(self, item: Item, declared: str | None) -> None:
        item.grade = item.attributes.pop("grade", None)
        item.battery = item.attributes.pop("battery", None)


@cache
def load_markers(extra: Path | None) -> Markers:
    return Markers()
