"""Asks the compiler which of the contract's names a port has, and in what shape."""

from collections.abc import Iterable
from dataclasses import replace
from pathlib import PurePosixPath
from typing import NamedTuple

from skainet_parity.kotlin.api import INTERNAL, METRICS_PACKAGE, Names
from skainet_parity.kotlin.emit.kotlin import Sources
from skainet_parity.kotlin.toolchain.toolchain import Toolchain
from skainet_parity.kotlin.verify.build import CompileError, Diagnostic, jvm_classes, probe
from skainet_parity.kotlin.verify.classes import private_names, read_classes
from skainet_parity.kotlin.verify.ports import Port
from skainet_parity.kotlin.verify.signatures import SIGNATURES

UNRESOLVED = "unresolved reference"
SYNTAX_ERROR = "syntax error"
_IMPORTS, _USES = PurePosixPath("parity/ProbeImports.kt"), PurePosixPath("parity/ProbeUses.kt")
# One line, so that line n + 2 of either file is about name n.
_HEADER = (
    f"package parity; import {METRICS_PACKAGE}.*; import sk.ainet.context.ExecutionContext; "
    "import sk.ainet.lang.tensor.Tensor; import sk.ainet.lang.types.DType"
)


class Findings(NamedTuple):
    usable: Names
    private: Names
    unusable: dict[str, str]
    """The other names that are declared, each with the compiler's objection."""

    @property
    def declared(self) -> Names:
        return self.usable | self.private | frozenset(self.unusable)


def findings(port: Port, toolchain: Toolchain) -> Findings:
    """Cached by the port's ABI. Raises CompileError unless the port compiles."""
    errors = probe(port, _probes("Metric"), "jvm", toolchain)
    return _read(errors, private_names(read_classes(jvm_classes(port, toolchain))))


def findings_despite_errors(port: Port, toolchain: Toolchain) -> Findings | None:
    """For sources that do not compile. A doubt counts as usable. None after a syntax error, which can hide a name."""
    errors = errors_with(port, _probes("Any?"), toolchain)
    if any(each.message.startswith(SYNTAX_ERROR) for each in errors):
        return None
    # A member may come from a supertype that the compiler could not find.
    certain = [each for each in errors if each.path != _USES or not each.message.startswith(UNRESOLVED)]
    private = [name for name, message in _by_name(errors, _IMPORTS).items() if "it is private" in message]
    return _read(certain, private)


def errors_with(port: Port, more: Sources, toolchain: Toolchain) -> list[Diagnostic]:
    """The errors in the port's sources and in more of them, compiled as one module."""
    try:
        return probe(replace(port, sources=port.sources | more), {}, "jvm", toolchain)
    except CompileError as error:
        if any(each.group != "port" for each in error.diagnostics):
            raise
        return error.diagnostics


def _probes(metric_type: str) -> Sources:
    # A public inline function may use only public names, as the tests in another module will.
    uses = [
        f"{'internal' if name in INTERNAL else 'public inline'} fun use{number}({each.parameters}) {{ {each.uses} }}"
        for number, (name, each) in enumerate(SIGNATURES.items())
    ]
    return {
        _IMPORTS: "\n".join(["package parity", *(f"import {METRICS_PACKAGE}.{name}" for name in SIGNATURES)]),
        _USES: "\n".join([_HEADER, *uses, f"public fun isMetric(made: {metric_type}) {{}}"]),
    }


def _by_name(errors: list[Diagnostic], file: PurePosixPath) -> dict[str, str]:
    """The first error about each name."""
    lines = dict(enumerate(SIGNATURES, 2))
    return {lines[each.line]: each.message for each in reversed(errors) if each.path == file and each.line in lines}


def _read(errors: list[Diagnostic], private: Iterable[str]) -> Findings:
    imports, uses = _by_name(errors, _IMPORTS), _by_name(errors, _USES)
    hidden = set(private)
    usable, out_of_reach, unusable = set(), set(), {}
    for name in SIGNATURES:
        imported = not imports.get(name, "").startswith(UNRESOLVED)
        if name not in imports and name not in uses:
            usable.add(name)
        elif name in imports and name.partition(".")[0] in hidden:
            out_of_reach.add(name)
        elif imported:
            message = " ".join((uses.get(name) or imports[name]).split())
            unusable[name] = "it is not public." if "non-public-API" in message else message
    return Findings(frozenset(usable), frozenset(out_of_reach), unusable)
