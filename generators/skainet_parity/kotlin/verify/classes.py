"""What compiled JVM classes tell and no probe can: private names, and metrics that nobody asked for."""

import io
import re
import struct
import zipfile
from collections.abc import Collection, Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

from skainet_parity.kotlin.api import METRICS_PACKAGE

_FOLDER = METRICS_PACKAGE.replace(".", "/") + "/"
_OBJECT_IN_FUNCTION = re.compile(r"Kt\$(\w+)\$\d+$")
_PUBLIC, _PRIVATE, _ABSTRACT = 0x1, 0x2, 0x400
# The constant pool, as in section 4.4 of the JVM specification: a tag, and the bytes that follow it.
_UTF8, _CLASS, _TAKES_TWO_ENTRIES = 1, 7, (5, 6)
_CONSTANT_BYTES = {3: 4, 4: 4, 5: 8, 6: 8, 8: 2, 9: 4, 10: 4, 11: 4, 12: 4, 15: 3, 16: 2, 17: 4, 18: 4, 19: 2, 20: 2}


class JvmClass(NamedTuple):
    name: str
    flags: int
    supertypes: list[str]
    methods: dict[str, int]
    """Their flags."""
    mentions: set[str]


def read_classes(paths: Iterable[Path]) -> list[JvmClass]:
    """From folders and jars, those that have to do with the metrics package."""
    return [_parse(content) for path in paths for content in _class_files(path) if _FOLDER.encode() in content]


def private_names(classes: Iterable[JvmClass]) -> set[str]:
    """The package's private classes and top-level functions."""
    names = set()
    for each in classes:
        if (name := each.name.removeprefix(_FOLDER)).isidentifier():
            if not each.flags & _PUBLIC:
                names.add(name)
            elif "<init>" not in each.methods and not each.flags & _ABSTRACT:  # It stands for a file.
                names.update(method for method, flags in each.methods.items() if flags & _PRIVATE)
    return names


def untested_metrics(classes: Collection[JvmClass], tested: Collection[str]) -> list[str]:
    """Each concrete Metric that is not one of the `tested` names, a supertype of one, or a hidden part of one."""
    by_name = {each.name: each for each in classes}

    def lineage(name: str) -> Iterator[str]:
        yield name
        for supertype in by_name[name].supertypes if name in by_name else ():
            yield from lineage(supertype)

    roots = [by_name[_FOLDER + name] for name in tested if _FOLDER + name in by_name]
    covered = {name for root in roots for name in lineage(root.name)}
    parts = {name for root in roots for name in root.mentions}
    found = set()
    for each in classes:
        if each.flags & _ABSTRACT or each.name in covered or _FOLDER + "Metric" not in lineage(each.name):
            continue
        if in_function := _OBJECT_IN_FUNCTION.search(each.name):
            if in_function[1] not in tested:
                found.add(f"{in_function[1]}()")
        elif each.name not in parts or (each.flags & _PUBLIC and "$" not in each.name):
            found.add(each.name.removeprefix(_FOLDER).replace("/", ".").replace("$", "."))
    return sorted(found)


def _class_files(path: Path) -> Iterator[bytes]:
    if path.is_dir():
        yield from (file.read_bytes() for file in path.rglob("*.class"))
        return
    with zipfile.ZipFile(path) as jar:
        yield from (jar.read(name) for name in jar.namelist() if name.endswith(".class"))


def _parse(content: bytes) -> JvmClass:
    stream = io.BytesIO(content[8:])

    def number(form: str = ">H") -> int:
        return int(struct.unpack(form, stream.read(struct.calcsize(form)))[0])

    def members() -> Iterator[tuple[str, int]]:
        for _ in range(number()):
            flags, name, _descriptor = number(), texts[number()], number()
            for _attribute in range(number()):
                number()
                stream.read(number(">I"))
            yield name, flags

    texts, class_entries = {}, {}
    entries = iter(range(1, number()))
    for entry in entries:
        tag = number("B")
        if tag == _UTF8:
            texts[entry] = stream.read(number()).decode(errors="replace")
        elif tag == _CLASS:
            class_entries[entry] = number()
        else:
            stream.read(_CONSTANT_BYTES[tag])
            if tag in _TAKES_TWO_ENTRIES:
                next(entries)
    names = {entry: texts[text] for entry, text in class_entries.items()}
    flags, name, superclass = number(), names[number()], names[number()]
    interfaces = [names[number()] for _ in range(number())]
    _fields, methods = dict(members()), dict(members())
    return JvmClass(name, flags, [superclass, *interfaces], methods, set(names.values()))
