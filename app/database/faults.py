"""Plain words for faults of the machine, as opposed to faults in our code."""

import errno
import os
from concurrent.futures import BrokenExecutor

_NO_ROOM = (
    "The disk is full, or a file cannot grow. Nothing that was stored is lost: "
    "make room and run this again."
)
# SQLite, PostgreSQL and the search index pass the system's error on only as text.
_SIGNS_OF_NO_ROOM = (
    *map(os.strerror, (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)),
    "database or disk is full",
)


def explain_fault(error: BaseException) -> str | None:
    cause = getattr(error, "orig", None) or error
    if any(sign in str(cause) for sign in _SIGNS_OF_NO_ROOM):
        return _NO_ROOM
    if getattr(cause, "sqlite_errorname", "").startswith("SQLITE_IOERR"):
        return f"The database could not use its disk ({cause}). {_NO_ROOM}"
    if any(kind.__name__ == "OperationalError" for kind in type(cause).__mro__):
        return f"The database did not answer as it should: {cause}"
    if isinstance(error, BrokenExecutor):
        return "A worker process was killed, perhaps for want of memory. Run this again."
    return None
