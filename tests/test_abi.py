"""Tests are compiled again exactly when an edit of the port can change what they compile to."""

from pathlib import Path, PurePosixPath

import pytest

from commands import write
from skainet_parity.kotlin.toolchain.toolchain import Toolchain
from skainet_parity.kotlin.verify.build import is_built, probe
from skainet_parity.kotlin.verify.ports import source_port

pytestmark = pytest.mark.toolchain

PORT = {
    "Score.kt": """
        class Score(val scale: Int = 1) : Base() {
            fun plain() = Helper.twice { 2 }
            inline fun expanded() = Inlined.value() + 3
            fun part() = other.Part()
            private fun hidden() = 4
            class Nested { inline fun get() = 5 }
            companion object { const val LIMIT = 6 }
        }""",
    "Base.kt": "abstract class Base : Root() { inline fun inherited() = 7 }",
    "Root.kt": "abstract class Root { inline fun far() = 8 }",
    "Inlined.kt": "object Inlined { inline fun value() = 9 }",
    "Helper.kt": "internal object Helper { inline fun twice(of: () -> Int) = of() * 10 }",
    "Functions.kt": "inline fun free() = 11\ntypealias Alias = Aliased",
    "Aliased.kt": "class Aliased { inline fun get() = 12 }",
}
PART = "package other\nclass Part { inline fun get() = 13 }"
CALLS = {
    PurePosixPath("Calls.kt"): """package port
        fun calls() = Score().run { plain() + expanded() + inherited() + far() + part().get() } +
            Score.Nested().get() + Score.LIMIT + free() + Alias().get()"""
}


def port_with(old="", new=""):
    sources = {name: f"package port\n{text}" for name, text in PORT.items()} | {"Part.kt": PART}
    assert not old or "".join(sources.values()).count(old) == 1
    for name, text in sources.items():
        write(f"port/{name}", text.replace(old, new))
    return source_port(Path("port"))


@pytest.fixture(scope="module")
def toolchain():
    with Toolchain(["jvm", "js"]) as opened:
        yield opened


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("{ 2 }", "{ 20 }"),
        ("* 10", "* 100"),
        ("internal object Helper {", "internal object Helper { fun more() {}\n"),
        ("private fun hidden() = 4", "private fun renamed() = 4L"),
    ],
)
def test_an_edit_out_of_the_callers_reach_keeps_their_build(toolchain, old, new):
    for target in toolchain.targets:
        assert probe(port_with(), CALLS, target, toolchain) == []
        assert is_built(port_with(old, new), CALLS, target, toolchain)


@pytest.mark.parametrize(
    ("old", "new"),
    [
        *((f"= {number}", f"= {number}0") for number in (5, 6, 7, 8, 9, 11, 12, 13)),
        ("+ 3", "+ 30"),
        ("scale: Int", "scale: Long"),
        ("fun plain() =", "private fun plain() ="),
        ("internal object Helper", "internal fun calls(unused: Int = 0) {}\ninternal object Helper"),
    ],
)
def test_an_edit_within_their_reach_does_not(toolchain, old, new):
    assert probe(port_with(), CALLS, "jvm", toolchain) == []
    assert not is_built(port_with(old, new), CALLS, "jvm", toolchain)
