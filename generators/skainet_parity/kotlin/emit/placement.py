"""Where generated Kotlin goes: into a plain folder, or into the modules of a SKaiNET checkout."""

from collections.abc import Sequence
from pathlib import Path

from skainet_parity.base.errors import ParityError
from skainet_parity.base.files import Changes
from skainet_parity.fixtures.known_failures import KnownFailures
from skainet_parity.kotlin.emit.kotlin import render
from skainet_parity.kotlin.emit.plan import Kind, KotlinTest

LANG_CORE = Path("skainet-lang/skainet-lang-core")
BACKEND_CPU = Path("skainet-backends/skainet-backend-cpu")
METRIC_SOURCES = LANG_CORE / "src/commonMain/kotlin/sk/ainet/lang/nn/metrics"


def folder_roots(folder: Path) -> dict[Kind, Path]:
    return dict.fromkeys(Kind, folder)


def checkout_roots(checkout: Path) -> dict[Kind, Path]:
    """The accumulator's tests have no place: one module has its internals, the other a context for tensors."""
    if not (checkout / BACKEND_CPU).is_dir():
        raise ParityError(
            f"{checkout}: not a SKaiNET checkout, because {BACKEND_CPU} is missing. Use --out for a folder."
        )
    modules = {Kind.API: checkout / BACKEND_CPU, Kind.REDUCE: checkout / LANG_CORE}
    return {kind: module / "src/commonTest/kotlin" for kind, module in modules.items() if module.is_dir()}


def changes(tests: Sequence[KotlinTest], roots: dict[Kind, Path], ignored: KnownFailures) -> Changes:
    wanted: dict[Path, bytes] = {}
    for root in dict.fromkeys(roots.values()):
        sources = render([test for test in tests if roots[test.kind] == root], ignored)
        wanted |= {root / path: text.encode() for path, text in sources.items()}
    folders = {root.joinpath(*kind.package.split(".")) for kind, root in roots.items()}
    return Changes.between(wanted, (path for folder in folders for path in folder.glob("*.kt")))
