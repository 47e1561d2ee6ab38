"""Fast NumPy, with no rule in it."""

from skainet_reference.kernels import Array, blocks

__all__ = ["Array", "blocks"]
