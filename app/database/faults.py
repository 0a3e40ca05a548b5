"""Plain words for faults of the machine, as opposed to faults in our code."""

import errno
import sqlite3

from sqlalchemy.exc import OperationalError

_NO_ROOM = (
    "The disk is full, or a file cannot grow. Nothing that was stored is lost: "
    "make room and run this again."
)


def explain_fault(error: BaseException) -> str | None:
    if isinstance(error, OSError) and error.errno in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG):
        return _NO_ROOM
    if isinstance(error, OperationalError):
        if getattr(error.orig, "sqlite_errorcode", None) == sqlite3.SQLITE_FULL:
            return _NO_ROOM
        return f"The database did not answer as it should: {error.orig}"
    return None
