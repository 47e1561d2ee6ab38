"""PIT mutates the bundled port's bytecode: a measure of the generated tests that we did not write."""

import shutil
from collections import Counter
from pathlib import Path, PurePosixPath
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
QUICK_JIT = "-XX:TieredStopAtLevel=1"  # Each mutant throws the compiled code away.
EQUIVALENT = yaml.safe_load(Path(__file__).with_name("pit_equivalents.yaml").read_text())

# Each stage fails only where those before it pass, so the one test that kills a mutant names the first set that does.
STAGES = """
package stages

import kotlin.test.Test

class Stages {
    @Test fun compact() = compactTests()
    @Test fun core() { if (passes(::compactTests)) coreTests() }
    @Test fun hazard() { if (passes(::compactTests) && passes(::coreTests)) hazardTests() }

    private fun passes(tests: () -> Unit) = runCatching(tests).isSuccess
}
"""


def staged(tests):
    calls = {"compact": [], "core": [], "hazard": []}
    for test in tests:
        calls["compact" if test.case.compact else test.case.level].append(f"{test.qualified_class}().{test.function}()")
    return STAGES + "".join("\n".join([f"fun {name}Tests() {{", *each, "}\n"]) for name, each in calls.items())


def described(mutant):
    where = f"{mutant.findtext('mutatedClass').rpartition('.')[2]}.{mutant.findtext('mutatedMethod')}"
    return f"{where}: {mutant.findtext('description')}"


def killer(mutant):
    """A stage, or PIT's status for a mutant that no test failed on, such as an endless loop."""
    test = mutant.findtext("killingTest")
    return test.partition("(")[0].rpartition(".")[2] if test else mutant.get("status")


def mutants_of_the_bundled_port(tests):
    port = source_port(None)
    sources = render(tests) | {PurePosixPath("Stages.kt"): staged(tests)}
    with Toolchain(["jvm"]) as toolchain:
        toolchain.prepare()
        test_jar, port_jar, *libraries = build(port, sources, "jvm", toolchain).classpath
        pit = toolchain.fetch("PIT", [PIT])
    folders = {Path("tests").absolute(): test_jar, Path("port").absolute(): port_jar}  # PIT does not search jars.
    for folder, jar in folders.items():
        shutil.unpack_archive(jar, folder, "zip")
    options = {
        "classPathFile": write("classpath.txt", "\n".join(map(str, [*folders, *libraries]))),
        "mutableCodePaths": Path("port").absolute(),
        "targetClasses": "sk.ainet.lang.nn.metrics.*",
        "targetTests": "stages.Stages",
        "sourceDirs": port.folder,
        "mutators": "STRONGER",
        # The compiler's own null checks are no part of the port.
        "avoidCallsTo": "kotlin.jvm.internal",
        "threads": 2,
        "jvmArgs": QUICK_JIT,
        "timeoutConst": 10_000,  # A mutant that times out counts as killed, so a cold JVM must not.
        "outputFormats": "XML",
        "reportDir": "pit",
    }
    main = "org.pitest.mutationtest.commandline.MutationCoverageReport"
    arguments = [f"--{name}={value}" for name, value in options.items()]
    spawn(toolchain.java.path, QUICK_JIT, "-cp", classpath(pit), main, *arguments)
    return list(ElementTree.parse("pit/mutations.xml").getroot())


@pytest.mark.toolchain
def test_the_compact_set_kills_what_a_core_case_can_and_the_hazards_kill_the_rest(shipped_suite, capsys):
    mutants = mutants_of_the_bundled_port(plan(shipped_suite.where(lambda case: not (case.slow or case.jvm_only))))
    killers = Counter(map(killer, mutants))
    with capsys.disabled():
        print(f"\nPIT: {len(mutants)} mutants, {dict(killers)}")
    assert killers["compact"] > 100
    assert [described(mutant) for mutant in mutants if killer(mutant) == "core"] == []
    endless = {mutant.findtext("mutatedMethod") for mutant in mutants if killer(mutant) == "TIMED_OUT"}
    assert endless <= {"forEachSample", "advance"}
    alive = Counter(described(mutant) for mutant in mutants if mutant.get("detected") != "true")
    assert alive == Counter({entry["mutant"]: entry.get("times", 1) for entry in EQUIVALENT})
