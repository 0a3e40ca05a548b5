"""What every format provides: a page that yields raw items, and a checker for them."""

from abc import ABC, abstractmethod
from collections.abc import Iterator
from dataclasses import astuple, dataclass, fields
from functools import cached_property, lru_cache
from typing import Any

import msgspec
from xxhash import xxh3_64_intdigest

from feeds.fields import Findings
from feeds.item import Envelope
from feeds.item_rules import Checked, ItemRules
from feeds.limits import MAX_ITEM_BYTES, MAX_ITEMS, MB
from feeds.markers import load_markers
from feeds.options import ReadOptions
from feeds.problems import FeedError, Problem, refusal
from feeds.verticals import vertical

# Raise this when the same bytes would give another item, so that every offer is checked again.
RULES_VERSION = 1

BATCH_ITEMS = 1000
BATCH_BYTES = 8 * MB

RawItem = Any  # bytes, or a view of the page that has the buffer protocol


class UnreadableItem(Exception):
    """A raw item does not even have an item's shape. The arguments are a code and a message."""


@dataclass(frozen=True)
class Checker(ABC):
    """Turns one page's raw items into items. It pickles small, to go to other processes."""

    envelope: Envelope
    options: ReadOptions

    def check(self, raw: RawItem, position: int) -> Checked:
        try:
            if len(raw) > MAX_ITEM_BYTES:
                raise UnreadableItem("item_invalid", f"The item has {len(raw):,} bytes.")
            return self.read(raw, position, Findings())
        except UnreadableItem as error:
            code, message = error.args
        except RecursionError:
            code, message = "item_invalid", "The item is nested too deeply."
        return None, [Problem(code, message, position=position)]

    @abstractmethod
    def read(self, raw: RawItem, position: int, found: Findings) -> Checked:
        """Make a draft of the raw item and hand it to `self.rules`."""

    @cached_property
    def rules(self) -> ItemRules:
        return _rules(
            self.envelope.vertical,
            self.envelope.currency,
            self.options.allow_http,
            load_markers(self.options.markers_file),
        )

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), tuple(getattr(self, field.name) for field in fields(self))


_rules = lru_cache(maxsize=32)(ItemRules)


class Page(ABC):
    format: str  # a key of feeds.formats.FORMATS
    envelope: Envelope
    checker: Checker
    problems: list[Problem]  # warnings about the page itself
    next_url: str | None = None  # as written; known once the batches are exhausted

    @abstractmethod
    def raw_items(self) -> Iterator[RawItem]:
        """Each item's bytes: equal bytes under an equal seed always give an equal item."""

    def batches(self) -> Iterator[list[RawItem]]:
        batch: list[RawItem] = []
        size = 0
        for count, raw in enumerate(self.raw_items(), 1):
            if count > MAX_ITEMS:
                raise too_many_items()
            batch.append(raw)
            size += len(raw)
            if len(batch) == BATCH_ITEMS or size > BATCH_BYTES:
                yield batch
                batch, size = [], 0
        if batch:
            yield batch

    @cached_property
    def seed(self) -> int:
        """Stands for everything besides its own bytes that decides what a raw item becomes."""
        envelope, options = self.envelope, self.checker.options
        particulars = astuple(self.checker)[len(fields(Checker)) :]
        return xxh3_64_intdigest(
            msgspec.json.encode(
                [
                    (RULES_VERSION, self.format, particulars, options.allow_http),
                    (envelope.vertical, envelope.currency, envelope.language, envelope.country),
                    load_markers(options.markers_file).vocabulary,
                    vertical(envelope.vertical).schema,
                ]
            )
        )


def too_many_items() -> FeedError:
    return refusal("too_many_items", f"The page has more than {MAX_ITEMS:,} items.")
