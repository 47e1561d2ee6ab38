"""NPZ archives, read without pickle. Arrays take the place of columns."""

import io
import zipfile
import zlib
from functools import partial

import numpy as np

from skainet_parity.base.errors import ParityError
from skainet_parity.review.samples.sheet import Column, Sheet, require_within_limits
from skainet_reference.primitives import Array

_DAMAGE = (zipfile.BadZipFile, zlib.error, EOFError, NotImplementedError, RuntimeError)


def read_npz(content: bytes) -> Sheet:
    try:
        archive = np.lib.npyio.NpzFile(io.BytesIO(content), allow_pickle=False)
    except _DAMAGE as error:
        raise ParityError(f"not readable as NPZ: {error}.") from None
    assert archive.zip
    require_within_limits(sum(member.file_size for member in archive.zip.infolist()))
    return Sheet([Column(name, partial(_array, archive, name)) for name in archive.files])


def _array(archive: "np.lib.npyio.NpzFile", name: str) -> Array:
    try:
        array = np.asarray(archive[name])
    except _DAMAGE as error:
        raise ParityError(f"not readable as NPZ: {error}.") from None
    except (ValueError, MemoryError) as error:
        raise ParityError(
            f"the array {name} is not read: {error}. Save plain numbers or strings, without pickle."
        ) from None
    require_within_limits(rows=len(array) if array.ndim else 0, values=array.size)
    return array
