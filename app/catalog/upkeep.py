"""Brings the catalogue in line with whatever has changed."""

from app.catalog.categories.upkeep import apply_mappings
from app.catalog.placement import match_due_offers
from app.catalog.price_schedule import apply_due_prices
from app.catalog.progress import Progress, unwatched
from app.catalog.search.indexing import catch_up
from app.catalog.visibility import sync_visibility
from app.runtime import Runtime


def settle(runtime: Runtime, progress: Progress = unwatched) -> None:
    """Safe to repeat or to interrupt, and cheap when there is nothing to do."""
    apply_due_prices(runtime)
    sync_visibility(runtime)
    match_due_offers(runtime, progress)
    apply_mappings(runtime)
    catch_up(runtime, progress)
