"""Leaves out the files of a port that do not compile on the light host, if no tested name needs them."""

from collections.abc import Collection
from dataclasses import replace
from pathlib import PurePosixPath

from skainet_parity.kotlin.api import Names
from skainet_parity.kotlin.toolchain.toolchain import Toolchain
from skainet_parity.kotlin.verify.build import Diagnostic
from skainet_parity.kotlin.verify.ports import Port
from skainet_parity.kotlin.verify.probes import errors_with, findings, findings_despite_errors


def without_unneeded_files(port: Port, wanted: Names, toolchain: Toolchain) -> Port | None:
    """The part of the port that compiles. None if that costs one of the wanted names."""
    if not (errors := errors_with(port, {}, toolchain)):
        return port
    rest = _without_dependants(port, {each.path for each in errors}, [], toolchain)
    return rest if rest.sources and not _loses_a_name(port, rest, wanted, toolchain) else None


def _without(port: Port, paths: Collection[PurePosixPath]) -> Port:
    return replace(port, sources={path: text for path, text in port.sources.items() if path not in paths})


def _without_dependants(
    port: Port, paths: Collection[PurePosixPath], tolerated: list[Diagnostic], toolchain: Toolchain
) -> Port:
    """Without these files, and without each file that then gets a new error."""
    while paths:
        port = _without(port, paths)
        paths = {each.path for each in errors_with(port, {}, toolchain) if each not in tolerated}
    return port


def _loses_a_name(port: Port, rest: Port, wanted: Names, toolchain: Toolchain) -> bool:
    kept = findings(rest, toolchain)
    dropped = "".join(_without(port, rest.sources).sources.values())
    # A file cannot declare a name that it does not spell, which mostly saves asking the compiler.
    at_risk = {name for name in wanted - kept.usable if name.rpartition(".")[2] in dropped}
    if not at_risk:
        return False
    whole = findings_despite_errors(port, toolchain)
    return whole is None or bool(at_risk & (whole.usable | (whole.declared - kept.declared)))


def errors_in_needed_files(port: Port, toolchain: Toolchain) -> list[Diagnostic]:
    """Without the errors of files that no name of the contract would miss."""
    errors = errors_with(port, {}, toolchain)
    paths = {each.path for each in errors}
    if len(paths) == 1 or not (whole := findings_despite_errors(port, toolchain)):
        return errors
    needed = {
        path
        for path in paths
        if findings_despite_errors(_without_dependants(port, [path], errors, toolchain), toolchain) != whole
    }
    return [each for each in errors if each.path in needed] or errors
