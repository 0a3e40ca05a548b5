"""The one way to change a merchant's money."""

from collections.abc import Iterator
from contextlib import contextmanager
from datetime import datetime

from sqlalchemy import Connection, Integer, bindparam, func, insert, select

from app.billing.amounts import CURRENCY
from app.billing.tables import ledger
from app.database.prepared import Prepared
from app.database.schema import to_micros
from app.runtime import Runtime

_LOCK_MERCHANT = Prepared(
    select(func.pg_advisory_xact_lock(1, bindparam("merchant_id", type_=Integer)))
)
_ADD_ENTRY = Prepared(insert(ledger).inline())


@contextmanager
def writing(runtime: Runtime, merchant_id: int) -> Iterator[Connection]:
    """A transaction that no other of this merchant's overlaps.

    So a budget that was read still holds at the commit, and a merchant's ledger entries commit in
    the order of their ids. SQLite has one writer anyway.
    """
    with runtime.billing_db.writing() as connection:
        if not runtime.billing_db.is_sqlite:
            _LOCK_MERCHANT.run(connection, merchant_id=merchant_id)
        yield connection


def add_entry(
    connection: Connection, merchant_id: int, click_id: int, kind: str, amount: int, now: datetime
) -> None:
    """Nothing else writes to the ledger."""
    entry = {"merchant_id": merchant_id, "click_id": click_id, "kind": kind, "amount": amount}
    _ADD_ENTRY.run(connection, **entry, currency=CURRENCY, at=to_micros(now))
