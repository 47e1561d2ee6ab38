"""What a port has of the contract's API, which decides its tests and a part of its verdict."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from skainet_parity.base.errors import ParityError
from skainet_parity.kotlin.api import EVERYTHING, INTERNAL, REQUIRED, Names
from skainet_parity.kotlin.results.model import Run
from skainet_parity.kotlin.toolchain.toolchain import Toolchain
from skainet_parity.kotlin.verify.build import CompileError, jvm_classes
from skainet_parity.kotlin.verify.classes import read_classes, untested_metrics
from skainet_parity.kotlin.verify.host_gaps import explained
from skainet_parity.kotlin.verify.ports import Port, source_port
from skainet_parity.kotlin.verify.probes import SYNTAX_ERROR, Findings, errors_with, findings, findings_despite_errors
from skainet_parity.kotlin.verify.signatures import SIGNATURES
from skainet_parity.kotlin.verify.unneeded import errors_in_needed_files, without_unneeded_files


@dataclass(frozen=True)
class Survey:
    port: Port
    """Without the files that were left out."""
    names: Names
    """Those that tests can use."""
    absent: Names
    mismatched: dict[str, str]
    """Names that are there with another signature, and what is wrong. They fail a run."""
    not_covered: list[str]
    """What is there and cannot be tested, though the contract allows that."""
    untested_metrics: Sequence[str] = ()
    files_left_out: Sequence[str] = ()

    def complaints(self, partial: bool) -> list[str]:
        """Why the port fails, whatever its tests say."""
        lines = [f"{name} has another signature: {what}" for name, what in self.mismatched.items()]
        if self._lacking and not partial:
            lines.append(f"Absent from the port: {self._lacking}. --partial accepts that.")
        return lines

    def remarks(self) -> list[str]:
        lists = {
            "Left out, since the port lacks them": self._lacking,
            "The suite has no tests for these metrics of the port": ", ".join(self.untested_metrics),
            "Files left out, which the tested classes do not need": ", ".join(self.files_left_out),
            "Not covered": "; ".join(self.not_covered),
        }
        return [f"{label}: {items}." for label, items in lists.items() if items]

    def described(self, run: Run, partial: bool) -> Run:
        return replace(
            run,
            absent=self.absent,
            mismatched=self.mismatched,
            partial=partial,
            untested_metrics=self.untested_metrics,
            files_left_out=self.files_left_out,
            not_covered=[*run.not_covered, *self.not_covered],
        )

    def with_metrics_in(self, compiled: Sequence[Path]) -> "Survey":
        """With the untested metrics among these JVM classes."""
        return replace(self, untested_metrics=untested_metrics(read_classes(compiled), EVERYTHING))

    @property
    def _lacking(self) -> str:
        return ", ".join(sorted(self.absent & REQUIRED))


def survey(port: Port, toolchain: Toolchain, public_only: bool = False) -> Survey:
    """Compiles the port for the JVM, whatever the targets. It is an error if a tested name does not compile."""
    wanted = _wanted(port, public_only)
    if not (rest := without_unneeded_files(port, wanted, toolchain)):
        raise explained(CompileError(port, "jvm", errors_in_needed_files(port, toolchain)), port, toolchain)
    left_out = [str(path) for path in port.sources if path not in rest.sources]
    return replace(_of_compiled(rest, wanted, toolchain), files_left_out=left_out)


def survey_checkout(checkout: Path, public_only: bool = False) -> Survey:
    """For tests that the checkout's own build will compile, so its metrics may use what the light host lacks."""
    port = source_port(checkout)
    wanted = _wanted(port, public_only)
    with Toolchain(["jvm"]) as toolchain:
        if rest := without_unneeded_files(port, wanted, toolchain):
            return _of_compiled(rest, wanted, toolchain)
        if found := findings_despite_errors(port, toolchain):
            return _judged(port, found, wanted)
        errors = errors_with(port, {}, toolchain)
    raise CompileError(port, "jvm", [each for each in errors if each.message.startswith(SYNTAX_ERROR)])


def no_test_would_run(found: Survey) -> ParityError:
    head = f"No test would run: the chosen cases need names or a target that {found.port.name} does not offer."
    return ParityError("\n".join([head, *found.complaints(partial=True), *found.remarks()]))


def _wanted(port: Port, public_only: bool) -> Names:
    return EVERYTHING - INTERNAL if public_only or not port.sources else EVERYTHING


def _of_compiled(port: Port, wanted: Names, toolchain: Toolchain) -> Survey:
    return _judged(port, findings(port, toolchain), wanted).with_metrics_in(jvm_classes(port, toolchain))


def _judged(port: Port, found: Findings, wanted: Names) -> Survey:
    mismatched, not_covered = {}, []
    if wanted != EVERYTHING:
        not_covered.append(f"the internals ({'--public-only' if port.sources else 'a release hides them'})")
    for name in (name for name in SIGNATURES if name in wanted & (found.declared - found.usable)):
        if name in found.private and name not in REQUIRED:
            not_covered.append(f"{name}, which is private")
        elif name in found.private:
            mismatched[name] = "it is private, and must be public."
        elif name in INTERNAL and "ClassCounts" not in found.declared - found.private:
            not_covered.append(f"{name}, which has another signature, without ClassCounts")
        else:
            way_out = " --public-only leaves the internals out." if name in INTERNAL else ""
            expected = f"expected {SIGNATURES[name].text}."
            mismatched[name] = f"{expected}{way_out} The compiler says: {found.unusable[name]}"
    names = frozenset(name for name in found.usable & wanted if found.usable.issuperset(SIGNATURES[name].needs))
    return Survey(port, names, wanted - found.declared, mismatched, not_covered)
