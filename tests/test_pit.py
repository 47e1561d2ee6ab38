"""PIT mutates the bundled port's bytecode: a measure of the generated tests that we did not write."""

import shutil
from collections import Counter
from pathlib import Path
from xml.etree import ElementTree

import pytest
import yaml

from commands import spawn, write
from skainet_parity.kotlin.emit.kotlin import render
from skainet_parity.kotlin.emit.plan import plan
from skainet_parity.kotlin.toolchain.compiler import classpath
from skainet_parity.kotlin.toolchain.maven import Artifact
from skainet_parity.kotlin.toolchain.toolchain import Toolchain
from skainet_parity.kotlin.verify.build import build
from skainet_parity.kotlin.verify.ports import source_port

PIT = Artifact("org.pitest", "pitest-command-line", "1.30.2")
EQUIVALENT = yaml.safe_load(Path(__file__).with_name("pit_equivalents.yaml").read_text())


def described(mutant):
    where = f"{mutant.findtext('mutatedClass').rpartition('.')[2]}.{mutant.findtext('mutatedMethod')}"
    return f"{where}: {mutant.findtext('description')}"


@pytest.mark.toolchain
def test_every_mutant_is_killed_or_listed_as_equivalent(shipped_suite, capsys):
    port = source_port(None)
    tests = render(plan(shipped_suite.where(lambda case: not case.slow)))
    with Toolchain(["jvm"]) as toolchain:
        toolchain.prepare()
        test_jar, port_classes, *libraries = build(port, tests, "jvm", toolchain).classpath
        pit = toolchain.fetch("PIT", [PIT])
    shutil.unpack_archive(test_jar, "tests", "zip")  # PIT looks for tests in folders only.
    options = {
        "classPathFile": write(
            "classpath.txt", "\n".join(map(str, [Path("tests").absolute(), port_classes, *libraries]))
        ),
        "mutableCodePaths": port_classes,
        "targetClasses": "sk.ainet.lang.nn.metrics.*",
        "targetTests": "sk.ainet.*Parity*Test",
        "sourceDirs": port.folder,
        "mutators": "STRONGER",
        # The compiler's own null checks are no part of the port.
        "avoidCallsTo": "kotlin.jvm.internal",
        "threads": 2,
        "outputFormats": "XML",
        "reportDir": "pit",
    }
    main = "org.pitest.mutationtest.commandline.MutationCoverageReport"
    spawn(toolchain.java.path, "-cp", classpath(pit), main, *(f"--{name}={value}" for name, value in options.items()))
    mutants = list(ElementTree.parse("pit/mutations.xml").getroot())
    alive = Counter(described(mutant) for mutant in mutants if mutant.get("detected") != "true")
    with capsys.disabled():
        print(f"\nPIT: {len(mutants)} mutants, {len(mutants) - alive.total()} killed, {alive.total()} alive")
    assert len(mutants) > 100
    assert alive == Counter({entry["mutant"]: entry.get("times", 1) for entry in EQUIVALENT})
