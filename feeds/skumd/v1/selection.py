"""Decides whether a product, and each of its variants, meets a buyer's explicit conditions."""

import operator
import shlex
from typing import Any

import msgspec

from feeds.skumd.heuristics import is_transaction_key
from feeds.skumd.v1.model import WHOLE_PRODUCT, Attribute, Product
from feeds.skumd.v1.records import is_number
from feeds.skumd.v1.values import Finding, Slot, findings, measure

MATCHED, EXCLUDED, INSUFFICIENT = "matched", "excluded", "insufficient"
_ORDERINGS = {"lt": operator.lt, "lte": operator.le, "gt": operator.gt, "gte": operator.ge}
OPERATORS = ("eq", "in", *_ORDERINGS, "between")


class Condition(msgspec.Struct, frozen=True, omit_defaults=True):
    key: str
    operator: str
    values: tuple[str, ...]
    unit: str | None = None
    conditions: str | None = None  # of the measurement; they must be the attribute's exactly


class Outcome(msgspec.Struct, omit_defaults=True):
    condition: Condition
    status: str
    reason: str | None = None  # why it is insufficient
    value: str | None = None
    unit: str | None = None
    sources: list[str] = []


class Selection(msgspec.Struct):
    scope: str
    url: str
    status: str
    outcomes: list[Outcome]


def read_condition(text: str) -> Condition:
    """`KEY OPERATOR VALUE... [UNIT] [when CONDITIONS]`, split as a shell would."""
    words, measured = shlex.split(text), None
    if "when" in words[3:]:
        at = words.index("when", 3)
        words, measured = words[:at], " ".join(words[at + 1 :])
    if len(words) < 3 or words[1] not in OPERATORS:
        raise ValueError(f"write KEY OPERATOR VALUE, with one of {', '.join(OPERATORS)}")
    key, name, *values = words
    unit = None
    if len(values) > 1 and all(map(is_number, values[:-1])) and not is_number(values[-1]):
        unit = values.pop()
    if name != "in" and len(values) != (2 if name == "between" else 1):
        wanted = "two values" if name == "between" else "one value; quote text that has spaces"
        raise ValueError(f"{name} takes {wanted}")
    if name not in ("eq", "in") and not all(map(is_number, values)):
        raise ValueError(f"{name} compares numbers, with a space before any unit")
    if name == "between" and measure(values[0], None) > measure(values[1], None):
        raise ValueError("between takes the lower value first")
    return Condition(key, name, tuple(values), unit, measured)


def select(product: Product, conditions: list[Condition]) -> list[Selection]:
    """One selection for the whole product and one for each variant, which inherits nothing."""
    found = findings(product.data)
    scopes = {WHOLE_PRODUCT: product.page.url} | {v.id: v.url for v in product.data.variants}
    selections = []
    for scope, url in scopes.items():
        outcomes = [_outcome(product, scope, condition, found) for condition in conditions]
        statuses = {outcome.status for outcome in outcomes}
        status = MATCHED if statuses == {MATCHED} else INSUFFICIENT
        selections.append(
            Selection(scope, url, EXCLUDED if EXCLUDED in statuses else status, outcomes)
        )
    return selections


def _outcome(
    product: Product, scope: str, condition: Condition, found: dict[Slot, Finding]
) -> Outcome:
    if is_transaction_key(condition.key):
        links = [live.url for live in product.data.live if live.scope == scope]
        return Outcome(condition, INSUFFICIENT, "live_source_required", sources=links)
    finding = found.get(Slot(scope, condition.key, condition.conditions))
    if finding is None:
        otherwise = any(slot[:2] == (scope, condition.key) for slot in found)
        return Outcome(condition, INSUFFICIENT, "conditions_differ" if otherwise else "missing")
    if (proof := finding.proof) is None:
        return Outcome(condition, INSUFFICIENT, finding.doubt)
    sources = [evidence.url for evidence in product.data.evidence if evidence.id in proof.evidence]
    status, reason = _compare(proof, condition)
    return Outcome(condition, status, reason, proof.value, proof.unit, sources)


def _compare(proof: Attribute, condition: Condition) -> tuple[str, str | None]:
    actual: Any = proof.value
    wanted: list[Any] = list(condition.values)
    if proof.type == "number":
        if not all(map(is_number, wanted)):
            return INSUFFICIENT, "incompatible_type"
        dimension, actual = measure(actual, proof.unit)
        if measure("1", condition.unit)[0] != dimension:
            return INSUFFICIENT, "incompatible_unit"
        wanted = [measure(value, condition.unit)[1] for value in wanted]
    elif (
        condition.unit
        or condition.operator not in ("eq", "in")
        or (proof.type == "boolean" and not {"true", "false"}.issuperset(wanted))
    ):
        return INSUFFICIENT, "incompatible_type"
    if condition.operator == "between":
        holds = wanted[0] <= actual <= wanted[1]
    elif condition.operator in _ORDERINGS:
        holds = _ORDERINGS[condition.operator](actual, wanted[0])
    else:
        holds = actual in wanted
    return MATCHED if holds else EXCLUDED, None
