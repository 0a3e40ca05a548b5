"""Turns sourced statements into the sections of a valid 1.0.0 document."""

from collections.abc import Iterable

from feeds.skumd.addresses import is_safe
from feeds.skumd.knowledge import CLAIM, DISCLOSURE, FACT, Statement
from feeds.skumd.markdown import one_line
from feeds.skumd.phrases import commerce_state_in, instruction_in
from feeds.skumd.v1.building import sourced_line
from feeds.skumd.v1.model import MAX_BYTES, MAX_LINE_BYTES, SourcedItem

# Two sections of this size leave room for the preamble and the identity.
_SECTION_BYTES = (MAX_BYTES - 2 * MAX_LINE_BYTES) // 2


def _item(statement: Statement) -> SourcedItem:
    """1.0.0 has no section for disclosures, so they are limitations that say what they are."""
    label = "Disclosure: " if statement.kind == DISCLOSURE else ""
    return SourcedItem(label + one_line(statement.text), tuple(filter(is_safe, statement.sources)))


def _size(item: SourcedItem) -> int:
    return len(sourced_line(item).encode()) + 1


def is_publishable(statement: Statement) -> bool:
    """A claim is not: 1.0.0 could only pass it off as a fact."""
    item = _item(statement)
    return (
        statement.kind != CLAIM
        and bool(item.sources and one_line(statement.text))
        and not (commerce_state_in(item.text) or instruction_in(item.text))
        and _size(item) <= MAX_LINE_BYTES
    )


def sections_of(statements: Iterable[Statement]) -> dict[str, list[SourcedItem]]:
    """Takes publishable statements. Equal texts share one item; what does not fit is left out."""
    sections: dict[str, dict[str, SourcedItem]] = {"Facts": {}, "Limitations": {}}
    room = dict.fromkeys(sections, _SECTION_BYTES)
    for statement in sorted(statements, key=lambda statement: statement.severity is None):
        name, item = "Facts" if statement.kind == FACT else "Limitations", _item(statement)
        freed = 0
        if earlier := sections[name].get(item.text):
            item = SourcedItem(item.text, tuple(dict.fromkeys(earlier.sources + item.sources)))
            freed = _size(earlier)
        if _size(item) <= min(MAX_LINE_BYTES, room[name] + freed):
            sections[name][item.text] = item
            room[name] += freed - _size(item)
    return {name: list(items.values()) for name, items in sections.items() if items}
