"""How our processes are set up, and how many can run side by side."""

import atexit
import gc
import multiprocessing
import os
import signal
import threading
from multiprocessing.process import BaseProcess

_M_MMAP_THRESHOLD = -3  # from glibc's malloc.h


def exit_with_parent() -> None:
    """A child would otherwise outlive a parent that was killed."""

    def watch(parent: BaseProcess) -> None:
        parent.join()
        os._exit(1)

    if parent := multiprocessing.parent_process():
        threading.Thread(target=watch, args=(parent,), daemon=True).start()


def tune_for_bulk_work() -> None:
    # It makes many objects and few cycles, so Python's usual pace of collecting only walks them.
    gc.set_threshold(100_000)
    atexit.register(gc.freeze)
    # The matcher shares out its own work, and BLAS's waiting threads would spin on its cores.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")


def give_back_freed_blocks() -> None:
    """glibc would keep what each of tantivy's short-lived threads frees, 100 MB or more in all."""
    import ctypes

    if mallopt := getattr(ctypes.CDLL(None), "mallopt", None):
        mallopt(_M_MMAP_THRESHOLD, 256 * 1024)


def become_worker() -> None:
    tune_for_bulk_work()
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is for the parent to handle
    exit_with_parent()


def spare_cores() -> int:
    """How many children can usefully run beside this process."""
    return 0 if multiprocessing.current_process().daemon else (os.cpu_count() or 1) - 1
