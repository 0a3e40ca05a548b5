"""Problems grouped by cause, in memory that does not grow with their number."""

import msgspec

from feeds.problems import CATALOGUE, Cause, Problem

MAX_EXAMPLES = 5
MAX_GROUPS = 200


class Group(msgspec.Struct):
    code: str
    field: str | None
    count: int = 0
    examples: list[Problem] = []

    @property
    def cause(self) -> Cause:
        return CATALOGUE[self.code]

    @property
    def example_ids(self) -> list[str]:
        return list(dict.fromkeys(p.item_id for p in self.examples if p.item_id is not None))


class Report(msgspec.Struct):
    by_cause: dict[str, Group] = {}
    errors: int = 0
    warnings: int = 0

    def add(self, problem: Problem) -> None:
        if problem.severity == "error":
            self.errors += 1
        else:
            self.warnings += 1
        field = problem.field
        key = f"{problem.code} {field}"
        if key not in self.by_cause and len(self.by_cause) >= MAX_GROUPS:
            field, key = None, f"{problem.code} None"
        group = self.by_cause.get(key)
        if group is None:
            group = self.by_cause[key] = Group(problem.code, field)
        group.count += 1
        if len(group.examples) < MAX_EXAMPLES:
            group.examples.append(problem)

    @property
    def groups(self) -> list[Group]:
        """Errors before warnings, the most frequent first."""
        return sorted(self.by_cause.values(), key=lambda g: (g.cause.severity, -g.count))
