"""Cuts the fixed cost of a command's process. Most of scikit-learn's import goes on packages that we never call."""

import atexit
import gc
import importlib
import os
import sys
from collections.abc import Sequence
from contextlib import suppress
from importlib.machinery import ModuleSpec, PathFinder, SourceFileLoader
from types import ModuleType
from typing import Any

# Each package, with the one module of it that the classification metrics need, if any.
_DEFERRED = {
    "numpy.f2py": None,
    "numpy.testing": None,
    "scipy.stats": None,
    "sklearn.metrics": "_classification",
    "sklearn.preprocessing": "_label",
}


class _DeferringLoader(SourceFileLoader):
    """Runs a package's `__init__` only when a name is asked for that its needed module lacks."""

    def exec_module(self, module: ModuleType) -> None:
        def attribute(name: str) -> Any:
            if needed := _DEFERRED[self.name]:
                with suppress(ModuleNotFoundError, AttributeError):
                    return getattr(importlib.import_module(f"{self.name}.{needed}"), name)
            if vars(module).pop("__getattr__", None):
                SourceFileLoader.exec_module(self, module)
            return getattr(module, name)

        vars(module)["__getattr__"] = attribute


class _DeferringFinder:
    @staticmethod
    def find_spec(name: str, path: Sequence[str] | None, target: ModuleType | None = None) -> ModuleSpec | None:
        if name == "pandas":  # Optional for scikit-learn, which imports it wherever it is installed.
            raise ModuleNotFoundError(name=name)
        spec = PathFinder.find_spec(name, path) if name in _DEFERRED else None
        if spec and isinstance(spec.loader, SourceFileLoader):
            spec.loader = _DeferringLoader(name, spec.loader.path)
        return spec


def shorten_startup() -> None:
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # Nothing here needs BLAS, whose threads slow the start.
    gc.set_threshold(200_000)  # Imports and fixtures make many objects, and next to no garbage.
    atexit.register(gc.freeze)  # Spares the collections of the interpreter's shutdown.
    sys.meta_path.insert(0, _DeferringFinder)
