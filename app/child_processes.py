"""What every child process of ours does first."""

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


def become_worker() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is for the parent to handle
    exit_with_parent()


def spare_cores() -> int:
    """How many children can usefully run beside this process."""
    return 0 if multiprocessing.current_process().daemon else (os.cpu_count() or 1) - 1
