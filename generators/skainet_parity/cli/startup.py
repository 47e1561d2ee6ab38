"""Cuts the fixed cost of a command's process."""

import atexit
import gc
import os


def shorten_startup() -> None:
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # Nothing here needs BLAS, whose threads slow the start.
    gc.set_threshold(200_000)  # Imports and fixtures make many objects, and next to no garbage.
    atexit.register(gc.freeze)  # Spares the collections of the interpreter's shutdown.
