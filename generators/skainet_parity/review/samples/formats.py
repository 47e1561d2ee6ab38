"""Tells a file's format by its content, and hands it to the reader of that format."""

import codecs
import gzip
import re
import zlib
from pathlib import Path

from skainet_parity.base.errors import ParityError
from skainet_parity.review.samples.choices import Choices
from skainet_parity.review.samples.delimited import read_delimited
from skainet_parity.review.samples.json_lines import read_json_lines
from skainet_parity.review.samples.npz import read_npz
from skainet_parity.review.samples.parquet import read_parquet
from skainet_parity.review.samples.sheet import Sheet, require_within_limits

_GZIP = b"\x1f\x8b"
_START_BYTES = 1024
_STRAY_NULS = 16
_UNSUPPORTED_STARTS = {
    rb"PK.{28}(\[Content_Types|_rels/|docProps/|xl/)|\xd0\xcf\x11\xe0": "Excel",
    rb"PK.{28}mimetype": "OpenDocument",
    rb"PK.{28}[^/]*/data\.pkl": "PyTorch",
    rb"PK[\x03\x05]": "ZIP",
    rb"\x93NUMPY": "NPY",
    rb"\x80[\x02-\x05]": "pickle",
    rb"\x89HDF": "HDF5",
    rb"MATLAB \d.*MAT-file": "MATLAB",
    rb"ARROW1|FEA1|\xff\xff\xff\xff": "Arrow or Feather",
    rb"Obj\x01": "Avro",
    rb"SQLite format": "SQLite",
    rb"RDX\d\n|X\n\0\0": "R data",
    rb"%PDF": "PDF",
    rb"BZh\d1AY": "bzip2",
    rb"\xfd7zXZ": "xz",
    rb"\x28\xb5\x2f\xfd": "Zstandard",
    rb"7z\xbc\xaf": "7-Zip",
    rb"\x78[\x01\x9c\xda]": "zlib",
    _GZIP: "gzip within gzip",
    rb".{257}ustar": "tar",
    rb"\s*<(\?xml|!(?i:doctype)|html|table)": "XML or HTML",
    rb"\s*(\[\s*[{\[]|\{\s*\n)": "JSON",
    rb"(%[^\n]*\n|\s)*+@(?i:relation)": "ARFF",
    rb"version https://git-lfs": "Git LFS pointer",
}
_UNSUPPORTED_SUFFIXES = {".xlsx": "Excel", ".xls": "Excel", ".yaml": "YAML", ".yml": "YAML", ".toml": "TOML"}
_UNSUPPORTED_SUFFIXES |= {".xml": "XML", ".html": "HTML", ".md": "Markdown", ".json": "JSON"}


def read_sheet(path: Path, choices: Choices) -> Sheet:
    content = _content(path)
    suffix = Path(path.name.lower().removesuffix(".gz")).suffix
    start = content[:_START_BYTES].removeprefix(codecs.BOM_UTF8)
    if not content:
        raise ParityError("the file is empty.")
    if re.match(rb"PK.{28}[^\0]*\.npy", start, re.DOTALL):
        return read_npz(content)
    if start.startswith(b"PAR1") and content.endswith(b"PAR1"):
        return read_parquet(content)
    for pattern, name in _UNSUPPORTED_STARTS.items():
        if re.match(pattern, start, re.DOTALL):
            raise _unsupported(name)
    # A .json file of one line is one document, as pandas writes it, and not one sample.
    if re.match(rb'\s*\{\s*"', start) and (suffix != ".json" or re.search(rb"\n\s*\{", content)):
        return read_json_lines(content)
    if suffix in _UNSUPPORTED_SUFFIXES:
        raise _unsupported(_UNSUPPORTED_SUFFIXES[suffix])
    if suffix == ".npz":
        return read_npz(content)
    if suffix == ".parquet" or start.startswith(b"PAR1\x15"):
        return read_parquet(content)
    if suffix in (".jsonl", ".ndjson") and b'{"' in start:
        return read_json_lines(content)
    if b"\0" in start.partition(b"\n")[0] or start.count(0) > _STRAY_NULS:
        if start.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)) or re.match(rb"\0?([ -~]\0){4}", start):
            raise ParityError("UTF-16 text, not UTF-8. In Excel, save it as `CSV UTF-8`.")
        raise _unsupported(f"binary {suffix}".strip())
    return read_delimited(content, choices)


def _unsupported(name: str) -> ParityError:
    return ParityError(f"the {name} format is unsupported. Save it as CSV, TSV, JSON Lines, Parquet or NPZ.")


def _content(path: Path) -> bytes:
    require_within_limits(path.stat().st_size)
    with path.open("rb") as file:
        if not file.peek(len(_GZIP)).startswith(_GZIP):
            return file.read()
        try:
            with gzip.open(file) as unpacked:
                while unpacked.read(2**20):  # Measured first, so that a file past the limit takes no memory.
                    require_within_limits(unpacked.tell())
                size = unpacked.tell()
                unpacked.seek(0)
                return unpacked.read(size)
        except (EOFError, zlib.error, gzip.BadGzipFile) as error:
            raise ParityError(f"not readable as gzip: {error}.") from None
