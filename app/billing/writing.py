"""The one way to change a merchant's money."""

import fcntl
import os
import threading
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future
from contextlib import ExitStack, contextmanager
from datetime import datetime

from sqlalchemy import Connection, Integer, bindparam, func, insert, select

from app.billing.amounts import CURRENCY
from app.billing.tables import ledger
from app.database.prepared import Prepared
from app.database.schema import to_micros
from app.runtime import Runtime

Work = Callable[[Connection], int]

_LOCK_MERCHANT = Prepared(
    select(func.pg_advisory_xact_lock(1, bindparam("merchant_id", type_=Integer)))
)
_ADD_ENTRY = Prepared(insert(ledger).inline())


@contextmanager
def writing(runtime: Runtime, merchant_id: int) -> Iterator[Connection]:
    """A transaction that no other of this merchant's overlaps.

    So a budget that was read still holds at the commit, and a merchant's ledger entries commit in
    the order of their ids.
    """
    with _transaction(runtime) as connection:
        _lock_merchants(connection, [merchant_id])
        yield connection


class GroupCommit:
    """Like `writing`, but the threads that are waiting share one transaction.

    The commit is most of a click's cost, and no other click can be written during it.
    """

    def __init__(self, runtime: Runtime) -> None:
        self._runtime = runtime
        self._waiting: list[tuple[int, Work, Future[int]]] = []
        self._guard = threading.Lock()

    def write(self, merchant_id: int, work: Work) -> int:
        """Return the work's result once it is committed. If one of a group fails, all do."""
        outcome: Future[int] = Future()
        with self._guard:
            self._waiting.append((merchant_id, work, outcome))
            is_first = len(self._waiting) == 1
        if is_first:
            self._commit_waiting()
        return outcome.result()

    def _commit_waiting(self) -> None:
        group = []
        try:
            with _transaction(self._runtime) as connection:
                group = self._take_waiting()  # only now, since more came while we waited
                _lock_merchants(connection, {merchant_id for merchant_id, _, _ in group})
                results = [work(connection) for _, work, _ in group]
        except BaseException as error:
            for _, _, outcome in group or self._take_waiting():
                outcome.set_exception(error)
        else:
            for (_, _, outcome), result in zip(group, results, strict=True):
                outcome.set_result(result)

    def _take_waiting(self) -> list[tuple[int, Work, Future[int]]]:
        with self._guard:
            group, self._waiting = self._waiting, []
        return group


def add_entry(
    connection: Connection, merchant_id: int, click_id: int, kind: str, amount: int, now: datetime
) -> None:
    """Nothing else writes to the ledger."""
    entry = {"merchant_id": merchant_id, "click_id": click_id, "kind": kind, "amount": amount}
    _ADD_ENTRY.run(connection, **entry, currency=CURRENCY, at=to_micros(now))


@contextmanager
def _transaction(runtime: Runtime) -> Iterator[Connection]:
    with ExitStack() as stack:
        if runtime.billing_db.is_sqlite:
            # Left to itself, SQLite polls for its lock with sleeps of up to 100 ms. The kernel
            # wakes the next in line at once.
            queue = os.open(runtime.shared(_queue_file), os.O_RDWR | os.O_CREAT, 0o600)
            stack.callback(os.close, queue)
            fcntl.flock(queue, fcntl.LOCK_EX)
        yield stack.enter_context(runtime.billing_db.writing())
    runtime.billing_db.wait_for_disk()  # while the next in line writes


def _lock_merchants(connection: Connection, merchant_ids: Iterable[int]) -> None:
    """In order, so that no two groups wait for each other. SQLite has one writer anyway."""
    if connection.dialect.name != "sqlite":
        for merchant_id in sorted(merchant_ids):
            _LOCK_MERCHANT.run(connection, merchant_id=merchant_id)


def _queue_file(runtime: Runtime) -> str:
    folder = runtime.settings.data_dir / "locks"
    folder.mkdir(exist_ok=True)
    return str(folder / "clicks")
