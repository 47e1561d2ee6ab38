"""What of a port its callers are compiled against. While that stays the same, they need no compiling."""

import re
import zipfile
from collections import defaultdict
from functools import lru_cache
from pathlib import Path

from skainet_parity.kotlin.emit.kotlin import Sources
from skainet_parity.kotlin.toolchain.cache import digest


def abi_digest(abi_jar: Path, callers: Sources) -> str:
    """Of the top-level declarations, the classes that the callers name, and all that those mention in turn.

    The jar holds signatures, constants and the bodies of inline functions. A port is common code, so the JVM's jar
    speaks for every target.
    """
    classes, index_of_files = _contents(abi_jar)
    words = frozenset().union(*map(_words, callers.values()))
    reached = {name for name in classes if _words(_simple(name)) <= words or _simple(name).encode() in index_of_files}
    unread = list(reached)
    while unread:
        content = classes[unread.pop()]
        mentioned = {name for name in classes.keys() - reached if name.encode() in content}
        reached |= mentioned
        unread += mentioned
    return digest(index_of_files, *(part for name in sorted(reached) for part in (name, classes[name])))


@lru_cache  # The path names the content, and one run asks several times.
def _contents(abi_jar: Path) -> tuple[dict[str, bytes], bytes]:
    """Each outer class with its nested ones, and the module's list of the classes that hold top-level declarations."""
    classes: dict[str, bytes] = defaultdict(bytes)
    index_of_files = b""
    with zipfile.ZipFile(abi_jar) as jar:
        for entry in sorted(jar.namelist()):
            if entry.endswith(".class"):
                classes[entry.removesuffix(".class").partition("$")[0]] += jar.read(entry)
            elif entry.endswith(".kotlin_module"):
                index_of_files += jar.read(entry)
    return dict(classes), index_of_files


@lru_cache(maxsize=256)
def _words(text: str) -> frozenset[str]:
    return frozenset(re.findall(r"\w+", text))


def _simple(name: str) -> str:
    return name.rpartition("/")[2]
