"""The issues that checks find, and the report made of them."""

import tomllib
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from datetime import datetime
from enum import IntEnum
from pathlib import Path

import msgspec

from feeds.skumd.addresses import shown

PASSED, FAILED, INCOMPLETE = "passed", "failed", "incomplete"
ERROR, WARNING, NOTICE = "error", "warning", "notice"
MAX_ISSUES_PER_CODE = 50
MAX_FAULTS = 200  # a check of the schema or of the body stops looking here
# Raise this when the same resource could get another verdict.
VALIDATOR_VERSION = "1.1.0"

_LAYERS = tomllib.loads(Path(__file__).with_name("issue_codes.toml").read_text(encoding="utf-8"))
CODES = {
    code: (layer, repair) for layer, codes in _LAYERS.items() for code, repair in codes.items()
}


class Scope(IntEnum):
    DOCUMENT = 0
    PUBLISHED = 1
    GRAPH = 2


@dataclass(frozen=True)
class Specification:
    version: str
    scopes: tuple[str, str, str]  # its name for each Scope
    layers: dict[str, Scope]  # each with the narrowest scope that requires it
    not_run: str  # its code for a check that was asked for and could not run


V1 = Specification(
    "1.0.0",
    ("document", "published", "graph"),
    {"document": Scope.DOCUMENT, "published": Scope.PUBLISHED, "graph": Scope.GRAPH},
    "check_incomplete",
)
DRAFT = Specification(
    "sku.md/0.10-draft",
    ("offline_document", "published_resource", "document_graph"),
    dict.fromkeys(("syntax", "schema", "semantics"), Scope.DOCUMENT) | {"online": Scope.PUBLISHED},
    "CHECK_NOT_RUN",
)


class Issue(msgspec.Struct, omit_defaults=True):
    code: str
    severity: str
    layer: str
    instance_path: str
    message: str
    repair: str
    resource_url: str | None = None
    line: int | None = None
    heuristic: bool = False

    def place(self, target: str | None = None) -> str:
        """Where it is, for a person who knows which resource was the target."""
        url = None if self.resource_url == target else self.resource_url
        path = None if self.instance_path == "/" else shown(self.instance_path)
        return ", ".join(filter(None, (url, path, f"line {self.line}" if self.line else None)))


class Coverage(msgspec.Struct):
    """Counts of documents. `total` is None while an index that may list more is unread."""

    discovered: int
    checked: int
    remaining: int
    complete: bool
    total: int | None

    @classmethod
    def of(cls, discovered: int, checked: int, all_listed: bool) -> "Coverage":
        complete = all_listed and checked == discovered
        total = discovered if all_listed else None
        return cls(discovered, checked, discovered - checked, complete, total)

    def sentence(self) -> str:
        more = ", and there may be more" if self.total is None else ""
        return f"{self.checked:,} of {self.discovered:,} documents checked{more}."


@dataclass
class Verdict:
    """What the checks of one resource, or of a whole graph, have found so far."""

    resource_url: str | None = None
    issues: list[Issue] = field(default_factory=list)
    unfinished: set[str] = field(default_factory=set)  # layers
    heuristics: set[str] = field(default_factory=set)  # the approximate checks that ran

    def add(
        self,
        code: str,
        message: str,
        path: str = "/",
        *,
        line: int | None = None,
        url: str | None = None,
        severity: str = ERROR,
        heuristic: bool = False,
    ) -> None:
        layer, repair = CODES[code]
        url = url or self.resource_url
        self.issues.append(
            Issue(code, severity, layer, path or "/", message, repair, url, line, heuristic)
        )

    def leave_unfinished(self, code: str, message: str, url: str | None = None) -> None:
        self.add(code, message, url=url, severity=WARNING)
        self.unfinished.add(CODES[code][0])

    def include(self, other: "Verdict") -> None:
        self.issues += other.issues
        self.unfinished |= other.unfinished
        self.heuristics |= other.heuristics

    def errors(self) -> Iterator[Issue]:
        return (issue for issue in self.issues if issue.severity == ERROR)

    @property
    def failed(self) -> bool:
        return any(self.errors())


class Target(msgspec.Struct, omit_defaults=True):
    url: str | None = None
    path: str | None = None
    document_type: str | None = None


class Report(msgspec.Struct, omit_defaults=True):
    spec_version: str
    validator: dict[str, str]
    target: Target
    scope: str
    status: str
    checked_at: datetime
    layers: dict[str, str]
    issues: list[Issue]
    heuristics: list[str]
    issues_omitted: int = 0
    coverage: Coverage | None = None


def make_report(
    specification: Specification, scope: Scope, target: Target, verdict: Verdict, now: datetime
) -> Report:
    failed = {issue.layer for issue in verdict.errors()}
    layers = dict.fromkeys(specification.layers, "not_applicable")
    for layer, needed_from in specification.layers.items():
        if layer in failed:
            layers[layer] = FAILED
        elif needed_from <= scope:
            layers[layer] = "not_checked" if layer in verdict.unfinished else PASSED
    issues = _first_of_each_code(verdict.issues)
    return Report(
        specification.version,
        {"name": "pricefold", "version": VALIDATOR_VERSION},
        target,
        specification.scopes[scope],
        FAILED if failed else INCOMPLETE if "not_checked" in layers.values() else PASSED,
        now.replace(microsecond=0),
        layers,
        issues,
        sorted(verdict.heuristics),
        len(verdict.issues) - len(issues),
    )


def _first_of_each_code(issues: list[Issue]) -> list[Issue]:
    seen: Counter[str] = Counter()
    kept = []
    for issue in sorted(issues, key=lambda issue: (ERROR, WARNING, NOTICE).index(issue.severity)):
        seen[issue.code] += 1
        if seen[issue.code] <= MAX_ISSUES_PER_CODE:
            kept.append(issue)
    return kept
