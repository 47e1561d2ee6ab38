"""Fast NumPy that holds no rule. Each docstring starts with the plain code that it equals."""

from skainet_reference.primitives.cross_table import CrossTable
from skainet_reference.primitives.cutting import Array, Block, blocks
from skainet_reference.primitives.extremes import largest, largest_and_argmax, smallest, widened

__all__ = ["Array", "Block", "CrossTable", "blocks", "largest", "largest_and_argmax", "smallest", "widened"]
