"""Clicks and charges by day, reason and merchant, read from the daily totals."""

from collections import Counter
from datetime import date, timedelta
from typing import Any, NamedTuple

from sqlalchemy import Column, Row, func, select

from app.billing.reasons import Reason
from app.billing.tables import daily_totals
from app.runtime import Runtime


class Total(NamedTuple):
    clicks: int = 0
    amount: int = 0


class DayTotal(NamedTuple):
    day: date
    billed: int
    free: int
    amount: int


def totals_by_day(
    runtime: Runtime, merchant_id: int | None, first_day: date, last_day: date
) -> list[DayTotal]:
    """Every day of the range, those with no click too. No merchant means all of them."""
    billed: dict[date, Total] = {}
    free: Counter[date] = Counter()
    for row in _sums(runtime, merchant_id, first_day, last_day, daily_totals.c.day):
        if row.reason == Reason.BILLED:
            billed[row.day] = _total(row)
        else:
            free[row.day] += int(row.clicks)
    days = (first_day + timedelta(n) for n in range((last_day - first_day).days + 1))
    totals = ((day, billed.get(day, Total())) for day in days)
    return [DayTotal(day, total.clicks, free[day], total.amount) for day, total in totals]


def totals_by_reason(
    runtime: Runtime, merchant_id: int | None, first_day: date, last_day: date
) -> dict[Reason, Total]:
    """Only the reasons that occurred, in the list's order."""
    found = {row.reason: _total(row) for row in _sums(runtime, merchant_id, first_day, last_day)}
    return {reason: found[reason] for reason in Reason if reason in found}


def billed_by_merchant(runtime: Runtime, first_day: date, last_day: date) -> dict[int, Total]:
    rows = _sums(runtime, None, first_day, last_day, daily_totals.c.merchant_id)
    return {row.merchant_id: _total(row) for row in rows if row.reason == Reason.BILLED}


def _sums(
    runtime: Runtime, merchant_id: int | None, first_day: date, last_day: date, *by: Column[Any]
) -> list[Row[Any]]:
    query = (
        select(
            *by,
            daily_totals.c.reason,
            func.sum(daily_totals.c.clicks).label("clicks"),
            func.sum(daily_totals.c.amount).label("amount"),
        )
        .where(daily_totals.c.day.between(first_day, last_day))
        .group_by(*by, daily_totals.c.reason)
    )
    if merchant_id is not None:
        query = query.where(daily_totals.c.merchant_id == merchant_id)
    with runtime.billing_db.reading() as connection:
        return list(connection.execute(query))


def _total(row: Row[Any]) -> Total:
    # PostgreSQL sums into a decimal.
    return Total(int(row.clicks), int(row.amount))
