"""Data flows one way: a stage imports only from those before it."""

import ast
import sys

from commands import PROCESS, ROOT, spawn

STAGES = ["base", "fixtures", "oracles", "cases", "kotlin", "faults", "fuzz", "review", "reports", "cli"]
PACKAGE = ROOT / "generators/skainet_parity"


def imports(*paths):
    nodes = [node for path in paths for node in ast.walk(ast.parse(path.read_bytes()))]
    return {node.module for node in nodes if isinstance(node, ast.ImportFrom)} | {
        alias.name for node in nodes if isinstance(node, ast.Import) for alias in node.names
    }


def test_a_stage_imports_only_earlier_stages():
    assert {path.parent.name for path in PACKAGE.glob("*/__init__.py")} == set(STAGES)
    for index, stage in enumerate(STAGES):
        used = {name.split(".")[1] for name in imports(*(PACKAGE / stage).rglob("*.py")) if "skainet_parity." in name}
        assert used <= set(STAGES[: index + 1]), stage
        assert "cases" not in used or stage in ("cases", "cli"), f"{stage} must read fixtures, not their definitions"


def test_the_reference_needs_only_numpy():
    roots = {name.split(".")[0] for name in imports(*(ROOT / "reference/skainet_reference").rglob("*.py"))}
    assert roots - sys.stdlib_module_names == {"numpy", "skainet_reference"}


def test_the_scikit_learn_check_imports_nothing_of_the_reference():
    assert not [name for name in imports(PACKAGE / "oracles/scikit.py") if "reference" in name]


def test_commands_import_only_what_they_need():
    assert "numpy" not in spawn(PROCESS[0], "-X", "importtime", *PROCESS[1:], "--help")
    assert "sklearn" not in spawn(PROCESS[0], "-X", "importtime", *PROCESS[1:], "generate", "--out", "out")
