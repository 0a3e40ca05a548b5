"""How our processes are set up, and how many can run side by side."""

import gc
import multiprocessing
import os
import signal
import threading
from multiprocessing.process import BaseProcess


def exit_with_parent() -> None:
    """A child would otherwise outlive a parent that was killed."""

    def watch(parent: BaseProcess) -> None:
        parent.join()
        os._exit(1)

    if parent := multiprocessing.parent_process():
        threading.Thread(target=watch, args=(parent,), daemon=True).start()


def collect_garbage_seldom() -> None:
    """Bulk work makes many objects and few cycles, so Python's usual pace only walks them."""
    gc.set_threshold(100_000)


def become_worker() -> None:
    collect_garbage_seldom()
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is for the parent to handle
    exit_with_parent()


def spare_cores() -> int:
    """How many children can usefully run beside this process."""
    return 0 if multiprocessing.current_process().daemon else (os.cpu_count() or 1) - 1
