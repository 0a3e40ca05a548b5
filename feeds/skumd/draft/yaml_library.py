"""Imports yaml-rs on a thread that never ends.

Its allocator, mimalloc, belongs to the thread that loads it. Once that thread has ended, as one
that runs a pull may, the next thread to parse anything crashes the process.
"""

import threading
from contextlib import suppress
from importlib import import_module


def _load_and_stay(loaded: threading.Event) -> None:
    with suppress(Exception):  # the import below raises it again
        import_module("yaml_rs")
    loaded.set()
    threading.Event().wait()


if threading.current_thread() is not threading.main_thread():
    _loaded = threading.Event()
    threading.Thread(target=_load_and_stay, args=[_loaded], name="yaml-rs", daemon=True).start()
    _loaded.wait()

yaml_rs = import_module("yaml_rs")
