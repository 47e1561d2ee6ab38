"""Where generated Kotlin goes: into a plain folder, or into the modules of a SKaiNET checkout."""

from collections.abc import Sequence
from pathlib import Path

from skainet_parity.base.errors import ParityError
from skainet_parity.base.files import Changes
from skainet_parity.fixtures.known_failures import KnownFailures
from skainet_parity.kotlin.api import Names
from skainet_parity.kotlin.emit.kotlin import render
from skainet_parity.kotlin.emit.plan import Kind, KotlinTest

LANG_CORE = Path("skainet-lang/skainet-lang-core")
BACKEND_CPU = Path("skainet-backends/skainet-backend-cpu")
METRIC_SOURCES = LANG_CORE / "src/commonMain/kotlin/sk/ainet/lang/nn/metrics"


def module_of(kind: Kind) -> Path:
    """Only lang-core sees its internals, and only backend-cpu is tested on Apple's and Android's targets."""
    return BACKEND_CPU if kind is Kind.API else LANG_CORE


def folder_roots(folder: Path) -> dict[Kind, Path]:
    return dict.fromkeys(Kind, folder)


def checkout_roots(checkout: Path) -> dict[Kind, Path]:
    for module in (BACKEND_CPU, LANG_CORE):
        if not (checkout / module).is_dir():
            raise ParityError(
                f"{checkout}: not a SKaiNET checkout, because {module} is missing. Use --out for a folder."
            )
    return {kind: checkout / module_of(kind) / "src/commonTest/kotlin" for kind in Kind}


def changes(
    tests: Sequence[KotlinTest], names: Names, roots: dict[Kind, Path], known: KnownFailures, command: str
) -> Changes:
    wanted: dict[Path, bytes] = {}
    for root in dict.fromkeys(roots.values()):
        sources = render([test for test in tests if roots[test.kind] == root], names, known, command=command)
        wanted |= {root / path: text.encode() for path, text in sources.items()}
    folders = {root.joinpath(*kind.package.split(".")) for kind, root in roots.items()}
    return Changes.between(wanted, (path for folder in folders for path in folder.glob("*.kt")))
