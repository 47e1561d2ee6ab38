"""NPZ archives, read without pickle. Arrays take the place of columns."""

import zipfile
import zlib
from pathlib import Path

import numpy as np

from skainet_parity.base.errors import ParityError
from skainet_parity.review.samples.columns import Choices, roles_of
from skainet_parity.review.samples.table import MAX_FILE_BYTES, Labels, Table
from skainet_reference.classes import target_classes
from skainet_reference.primitives import Array


def read_npz(path: Path, choices: Choices) -> Table:
    try:
        with path.open("rb") as file, np.lib.npyio.NpzFile(file, allow_pickle=False) as archive:
            assert archive.zip
            if sum(member.file_size for member in archive.zip.infolist()) > MAX_FILE_BYTES:
                raise ParityError(f"unpacked, it is larger than the limit of {MAX_FILE_BYTES // 2**30} GiB.")
            names = list(archive.files)
            roles = roles_of(names, choices)
            used = [roles.target, *roles.scores, *([] if roles.predicted is None else [roles.predicted])]
            arrays = {index: _array(archive, names[index]) for index in used}
    except (zipfile.BadZipFile, zlib.error, EOFError, NotImplementedError, RuntimeError) as error:
        raise ParityError(f"not readable as NPZ: {error}.") from None
    if len({len(array) for array in arrays.values()}) > 1:
        raise ParityError(
            f"the arrays differ in length: {', '.join(f'{names[i]} {len(a)}' for i, a in arrays.items())}."
        )
    scores, predicted = roles.scores, roles.predicted
    if predicted is not None and not scores and arrays[predicted].ndim == 2:
        scores, predicted = [predicted], None
    for index in scores:
        if arrays[index].dtype.kind not in "fiub":
            raise ParityError(f"the array {names[index]} holds {arrays[index].dtype}, not scores.")
    return Table(
        rows=np.arange(1, len(arrays[roles.target]) + 1),
        targets=_labels(names[roles.target], arrays[roles.target]),
        predicted=None if predicted is None else _labels(names[predicted], arrays[predicted]),
        scores=_scores([arrays[index] for index in scores]) if scores else None,
        score_columns=[names[index] for index in scores],
        score_classes=roles.score_classes,
    )


def _array(archive: "np.lib.npyio.NpzFile", name: str) -> Array:
    try:
        array = np.asarray(archive[name])
    except (ValueError, MemoryError) as error:
        raise ParityError(
            f"the array {name} is not read: {error}. Save plain numbers or strings, without pickle."
        ) from None
    if array.ndim not in (1, 2) or not array.size:
        raise ParityError(f"the array {name} has shape {array.shape}, not one entry or row for each sample.")
    return array[:, 0] if array.shape[1:] == (1,) else array


def _scores(arrays: list[Array]) -> Array:
    joined = arrays[0] if len(arrays) == 1 and arrays[0].ndim == 2 else np.column_stack(arrays)
    return joined if joined.dtype.kind == "f" else joined.astype(np.float64)


def _labels(name: str, array: Array) -> Labels:
    """Rows are one-hot or soft labels."""
    if array.ndim == 2 and array.dtype.kind in "fiub":
        if (missing := np.isnan(array).any(axis=1)).any():
            raise ParityError(f"row {missing.argmax() + 1}, column {name}: the value is missing.")
        array = target_classes(array.astype(np.float64), array.shape[1])
    elif array.ndim == 2 or array.dtype.kind not in "fiubSU":
        raise ParityError(f"the array {name} holds {array.dtype} of shape {array.shape}, not labels.")
    try:
        return Labels.of(name, array)
    except UnicodeError:
        raise ParityError(f"the array {name} holds bytes that are not UTF-8.") from None
