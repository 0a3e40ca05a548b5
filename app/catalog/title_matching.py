"""Joins what identifiers left apart, by title and brand."""

from app.catalog.match_plan import Plan
from app.runtime import Runtime


def match_by_title(runtime: Runtime, plan: Plan) -> None:
    """Add joins and doubts to the plan."""
