"""The compiler's errors, as data and as a message that names the user's files."""

import re
from collections.abc import Sequence
from pathlib import PurePosixPath
from typing import NamedTuple

from skainet_parity.base.errors import ParityError
from skainet_parity.kotlin.verify.ports import Port

_MESSAGE_LINES = 40
_HEAD = re.compile(r"^(?:(.+\.kt):(\d+):(\d+): )?(error|warning|info|exception): ", re.MULTILINE)
_EXCERPT = re.compile(r"\n.*\n\s*\^+\s*\Z")


class Diagnostic(NamedTuple):
    group: str
    """`host`, `port` or `tests`."""
    path: PurePosixPath
    """The file's key in its group's sources."""
    line: int
    column: int
    message: str
    excerpt: str = ""
    """The source line, and a line that points into it."""


class CompileError(ParityError):
    def __init__(self, port: Port, target: str, diagnostics: Sequence[Diagnostic]) -> None:
        self.target = target
        self.diagnostics = list(diagnostics)
        lines = [line for each in diagnostics for line in _text(each, port).splitlines()]
        if len(lines) > _MESSAGE_LINES:
            lines[_MESSAGE_LINES:] = [f"... and {len(lines) - _MESSAGE_LINES} more lines"]
        super().__init__("\n".join([f"The tests of {port.name} do not compile for {target}:", *lines]))


def _text(each: Diagnostic, port: Port) -> str:
    where = port.folder / each.path if port.folder and each.group == "port" else f"{each.group}/{each.path}"
    return f"{where}:{each.line}:{each.column}: error: {each.message}{each.excerpt}"


def errors_in(messages: str, group: str, paths: dict[str, PurePosixPath]) -> list[Diagnostic]:
    """Those in the group's files. `paths` has each file's key, by how the path that the compiler saw ends."""
    found = []
    heads = list(_HEAD.finditer(messages))
    for head, end in zip(heads, [*(each.start() for each in heads[1:]), None], strict=False):
        seen = (head[1] or "").replace("\\", "/")
        path = next((path for ending, path in paths.items() if seen.endswith(ending)), None)
        if path and head[4] == "error":
            body = messages[head.end() : end].rstrip()
            message = _EXCERPT.sub("", body)
            found.append(Diagnostic(group, path, int(head[2]), int(head[3]), message, body[len(message) :]))
    return found
