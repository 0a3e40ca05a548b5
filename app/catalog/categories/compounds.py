"""Takes compounds apart, so that "Hundenapf" and "Haustiernäpfe" have a word in common."""

import re
from collections import Counter
from collections.abc import Iterator, Mapping

from app.catalog.categories.vocabulary import endings_of, stem_of, stems

_SHORTEST_COMPOUND = 6
_SAME_START = re.compile(r"(\w+)(?:,| &| und| ja) -(\w+)")
_SAME_END = re.compile(r"(\w+)-(?:,| &| und| ja) (?=(?:\w+-(?:,| &| und| ja) )*([\w-]+))")
_GENITIVE = re.compile(r"(?<=...[aiou])n$")


class Compounds:
    """Learns the parts from the words that it is given, so it needs no dictionary."""

    def __init__(self, uses: Mapping[str, int]) -> None:
        self._heads = uses
        self._modifiers = Counter(uses)
        found = Counter(first for word in uses for first, _ in self._cuts(word) if len(first) > 3)
        self._modifiers.update({first: count for first, count in found.items() if count > 1})
        self._parts = {word: self._split(word) for word in uses}

    def parts(self, words: tuple[str, ...]) -> tuple[str, ...]:
        return tuple(part for word in words for part in self._parts.get(word) or self._split(word))

    def elided(self, text: str) -> Iterator[tuple[str, ...]]:
        """What a hyphen leaves out of "Schnullerclips & -ketten" or "Tauch- & Schnorchelmasken"."""
        for whole, end in _SAME_START.findall(text):
            if start := self.parts(stems(whole))[:-1]:
                yield *start, *self.parts(stems(end))
        for start, whole in _SAME_END.findall(text):
            if end := self.parts(stems(whole))[1:][-1:]:
                yield *self.parts(stems(start)), *end

    def _cuts(self, word: str) -> Iterator[tuple[str, str]]:
        if len(word) >= _SHORTEST_COMPOUND:
            for cut in range(3, len(word) - 2):
                for head in endings_of(word[cut:]):
                    if head in self._heads:
                        yield stem_of(_GENITIVE.sub("", word[:cut])), head

    def _split(self, word: str) -> tuple[str, ...]:
        cuts = [
            (
                self._modifiers[first] * self._heads[head] * min(len(first), len(head)) ** 4,
                first,
                head,
            )
            for first, head in self._cuts(word)
            if first in self._modifiers
        ]
        if not cuts:
            return (word,)
        _, first, head = max(cuts)
        return *self._split(first), *self._split(head)
