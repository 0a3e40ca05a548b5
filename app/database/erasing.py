"""A transaction that leaves no copy of what it deleted or overwrote."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager

from sqlalchemy import Connection, Table

from app.database.connection import Database

_READER_WAIT_MS = 5000  # writers wait while the log is being emptied


@contextmanager
def erasing(db: Database, tables: Iterable[Table]) -> Iterator[Connection]:
    with db.writing() as connection:
        if db.is_sqlite:
            connection.detach()  # the pool must not inherit the pragma
            connection.exec_driver_sql("PRAGMA secure_delete = ON")
        yield connection
    with db.reading() as connection:
        if db.is_sqlite:
            connection.detach()
            connection.exec_driver_sql(f"PRAGMA busy_timeout = {_READER_WAIT_MS}")
            connection.exec_driver_sql("PRAGMA wal_checkpoint(TRUNCATE)")
        else:
            for table in tables:
                connection.exec_driver_sql(f"VACUUM {table.name}")
