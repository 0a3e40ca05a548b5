"""Fitting the model's networks in turn, each on the scores of the one before."""

from collections import Counter
from collections.abc import Callable, Sequence
from random import Random

import numpy as np

from matching.comparison import Comparison
from matching.model import Model
from matching.network import Inputs, Network
from matching.training.catalogues import catalogues
from matching.training.labelled_sets import UNKNOWN, LabelledSet

_NETWORKS = 3
_WIDTH = 48
_STEPS = 2000

Labels = Callable[[np.ndarray, np.ndarray], np.ndarray]
# Given the stage, inputs, labels and weights, return that stage's network.
Fit = Callable[[int, Inputs, np.ndarray, np.ndarray], Network]


class Lesson:
    """One catalogue's candidate pairs. `labels` answers for pairs of the records' groups."""

    def __init__(self, name: str, comparison: Comparison, labels: Labels) -> None:
        self.name = name
        self.comparison = comparison
        self.candidates = list(comparison.candidates())
        self._labels = labels

    def labels(self, a: np.ndarray, b: np.ndarray) -> np.ndarray:
        return self._labels(self.comparison.group[a], self.comparison.group[b])


def lessons_from(labelled: LabelledSet, seed: int = 0) -> list[Lesson]:
    random = Random(f"{labelled.name} {seed}")
    return [
        Lesson(labelled.name, Comparison(records), labelled.labels)
        for records in catalogues(labelled, random)
    ]


def train(lessons: Sequence[Lesson], seed: int = 0, steps: int = _STEPS) -> Model:
    """A new model. The same lessons and seed give the same model."""
    random = np.random.default_rng(seed)

    def fit(_stage: int, inputs: Inputs, labels: np.ndarray, weights: np.ndarray) -> Network:
        return Network.untrained(inputs, _WIDTH, random).fitted(
            inputs, labels, weights, random, steps
        )

    return fit_in_turn(lessons, fit)


def fit_in_turn(lessons: Sequence[Lesson], fit: Fit) -> Model:
    examples = [
        (lesson.name, pairs.inputs, lesson.labels(pairs.a, pairs.b))
        for lesson in lessons
        for pairs in lesson.candidates
    ]
    networks = [fit(0, *_pooled(examples))]
    shortlists = [
        (lesson.name, shortlist, lesson.labels(shortlist.a, shortlist.b))
        for lesson in lessons
        if (shortlist := lesson.comparison.shortlist(lesson.candidates, networks[0]))
    ]
    for stage in range(1, _NETWORKS):
        examples = [(name, shortlist.inputs(), labels) for name, shortlist, labels in shortlists]
        networks.append(fit(stage, *_pooled(examples)))
        for (_, shortlist, _), (_, inputs, _) in zip(shortlists, examples, strict=True):
            shortlist.rescore(networks[-1], inputs)
    return Model(networks)


def _pooled(
    examples: list[tuple[str, Inputs, np.ndarray]],
) -> tuple[Inputs, np.ndarray, np.ndarray]:
    """The labelled pairs of all sets, weighted so that each set's matches count the same."""
    matches: Counter[str] = Counter()
    for name, _, labels in examples:
        matches[name] += int((labels == 1).sum())
    if not matches.total():
        raise ValueError("No candidate pair is labelled as a match, so there is nothing to learn.")
    values = np.concatenate([inputs.values[labels != UNKNOWN] for _, inputs, labels in examples])
    known = [(name, labels[labels != UNKNOWN]) for name, _, labels in examples]
    weights = [np.full(len(labels), 1 / max(matches[name], 1)) for name, labels in known]
    labels = np.concatenate([labels for _, labels in known])
    return Inputs(examples[0][1].features, values), labels, np.concatenate(weights)
