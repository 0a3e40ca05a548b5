"""Keeps a restore or a key rotation away from a data folder that a server is using."""

import fcntl
from collections.abc import Iterator
from contextlib import contextmanager

from app.errors import Refusal
from app.settings import Settings


@contextmanager
def using_folder(settings: Settings, alone: bool = False) -> Iterator[None]:
    locks = settings.data_dir / "locks"
    locks.mkdir(exist_ok=True)
    with (locks / "folder").open("a") as file:
        try:
            fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB if alone else fcntl.LOCK_SH)
        except BlockingIOError:
            raise Refusal(
                f"Pricefold is running on {settings.data_dir}. Stop `serve` and `worker` first."
            ) from None
        yield
