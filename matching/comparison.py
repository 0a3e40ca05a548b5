"""From records to scored pairs: candidates, a first score, then rescoring in context."""

from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

import numpy as np

from matching.candidates import candidate_pairs
from matching.context import Neighbourhood
from matching.features import PairFeatures
from matching.model import Model
from matching.network import Inputs, Network
from matching.overlap import Overlap
from matching.records import Frequencies, Record
from matching.title_table import TitleTable, numbered
from matching.two_cores import on_two_cores

_PLAUSIBLE = 0.005
_BLOCK = 16384


class Pairs(NamedTuple):
    """Pairs of records. In each, `a` is the one whose title says less."""

    a: np.ndarray
    b: np.ndarray
    inputs: Inputs
    found_in_b: np.ndarray
    found_in_a: np.ndarray

    def where(self, chosen: np.ndarray) -> "Pairs":
        a, b, inputs, found_in_b, found_in_a = self
        inputs = Inputs(inputs.features, inputs.values[chosen])
        return Pairs(a[chosen], b[chosen], inputs, found_in_b[chosen], found_in_a[chosen])


class Comparison:
    def __init__(self, records: Sequence[Record], frequencies: Frequencies | None = None) -> None:
        overlap = Overlap(TitleTable(records, frequencies))
        self.seller = numbered((record.merchant, record.wear) for record in records)[0]
        self.group = np.array([record.group for record in records])
        self.features = PairFeatures(records, overlap, self.seller)
        gtin = numbered([None, *(record.gtin for record in records)])[0][1:]
        a, b = candidate_pairs(overlap, self.seller, gtin == 0)
        possible = (gtin[a] == gtin[b]) | (gtin[a] == 0) | (gtin[b] == 0)
        a, b = a[possible], b[possible]
        swap = self.features.weight[a] > self.features.weight[b]
        self._a, self._b = np.where(swap, b, a), np.where(swap, a, b)

    def candidates(self) -> Iterator[Pairs]:
        """In blocks, so that only the plausible pairs' features are ever held together."""
        return on_two_cores(self._block, range(0, len(self._a), _BLOCK))

    def _block(self, start: int) -> Pairs:
        a, b = self._a[start : start + _BLOCK], self._b[start : start + _BLOCK]
        columns, found_in_b, found_in_a = self.features.compare(a, b)
        return Pairs(a, b, Inputs.of(columns), found_in_b, found_in_a)

    def shortlist(self, candidates: Iterable[Pairs], network: Network) -> "Shortlist | None":
        """The pairs that the first network finds plausible, if there are any."""
        blocks, scores = [], []
        for pairs in candidates:
            score = network.scores(pairs.inputs)
            score[self.group[pairs.a] == self.group[pairs.b]] = 1
            blocks.append(pairs.where(score > _PLAUSIBLE))
            scores.append(score[score > _PLAUSIBLE])
        if not sum(map(len, scores)):
            return None
        a, b, inputs, found_in_b, found_in_a = zip(*blocks, strict=True)
        joined = Inputs(inputs[0].features, np.concatenate([part.values for part in inputs]))
        pairs = Pairs(
            np.concatenate(a),
            np.concatenate(b),
            joined,
            np.concatenate(found_in_b),
            np.concatenate(found_in_a),
        )
        return Shortlist(self, pairs, np.concatenate(scores))

    def scored(self, model: Model, candidates: Iterable[Pairs] = ()) -> "Shortlist | None":
        shortlist = self.shortlist(candidates or self.candidates(), model.networks[0])
        if shortlist:
            for network in model.networks[1:]:
                shortlist.rescore(network, shortlist.inputs())
        return shortlist


class Shortlist:
    """The plausible pairs and their latest scores."""

    def __init__(self, comparison: Comparison, pairs: Pairs, scores: np.ndarray) -> None:
        self.a, self.b, self.scores = pairs.a, pairs.b, scores
        self._settled = comparison.group[self.a] == comparison.group[self.b]
        self._alone = pairs.inputs.beside(comparison.features.compare_closely(self.a, self.b))
        self._neighbourhood = Neighbourhood(
            comparison.features,
            comparison.seller,
            (self.a, self.b),
            (pairs.found_in_b, pairs.found_in_a),
        )

    def inputs(self) -> Inputs:
        return self._alone.beside(self._neighbourhood.columns(self.scores))

    def rescore(self, network: Network, inputs: Inputs) -> None:
        self.scores = np.maximum(network.scores(inputs), self._settled)
