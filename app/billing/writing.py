"""The one way to change a merchant's money."""

import fcntl
import os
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
    db = runtime.billing_db
    if not db.is_sqlite:
        with db.writing() as connection:
            _LOCK_MERCHANT.run(connection, merchant_id=merchant_id)
            yield connection
        return
    # Left to itself, SQLite polls for its lock with sleeps of up to 100 ms. The kernel wakes the
    # next in line at once.
    queue = os.open(runtime.shared(_queue_file), os.O_RDWR | os.O_CREAT, 0o600)
    try:
        fcntl.flock(queue, fcntl.LOCK_EX)
        with db.writing() as connection:
            yield connection
    finally:
        os.close(queue)


def _queue_file(runtime: Runtime) -> str:
    folder = runtime.settings.data_dir / "locks"
    folder.mkdir(exist_ok=True)
    return str(folder / "clicks")


def add_entry(
    connection: Connection, merchant_id: int, click_id: int, kind: str, amount: int, now: datetime
) -> None:
    """Nothing else writes to the ledger."""
    entry = {"merchant_id": merchant_id, "click_id": click_id, "kind": kind, "amount": amount}
    _ADD_ENTRY.run(connection, **entry, currency=CURRENCY, at=to_micros(now))
