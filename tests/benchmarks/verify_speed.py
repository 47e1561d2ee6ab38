"""Times `verify` beside separate stock compiler calls and a Gradle build, on the same tests and port.

Cold means that every tool is downloaded and nothing is compiled.
Run: PYTHONPATH=tests python -m benchmarks.verify_speed
"""

import os
import shutil
import statistics
import subprocess
import tempfile
import time
from pathlib import Path

from commands import PROCESS, spawn
from gradle_builds import MAIN, TEST, TEST_TASKS, gradle_in, one_module
from skainet_parity.base.contract import TARGETS
from skainet_parity.base.resources import PACKAGE, cache_folder
from skainet_parity.fixtures.suite import load
from skainet_parity.kotlin.emit.placement import LANG_CORE, METRIC_SOURCES
from skainet_parity.kotlin.emit.plan import plan
from skainet_parity.kotlin.toolchain.compiler import (
    COMPILER_JVM_OPTIONS,
    JS_COMPILER,
    JVM_COMPILER,
    WASM_COMPILER,
    classpath,
)
from skainet_parity.kotlin.toolchain.toolchain import Toolchain
from skainet_parity.kotlin.verify.build import Built
from skainet_parity.kotlin.verify.execute import run_tests

COLD_RUNS, EDITS = 5, 9


def in_turns(actions, runs, before=lambda: None):
    """Each action's median time. They take turns, so that a slow spell of the machine falls on all alike."""
    times = {action: [] for action in actions}
    for action in actions * runs:
        before()
        start = time.perf_counter()
        action()
        times[action].append(time.perf_counter() - start)
    return [statistics.median(each) for each in times.values()]


def seconds(action, runs, before=lambda: None):
    return in_turns([action], runs, before)[0]


def stock(module, targets, tests):
    """One compiler process a call, with the JVM options that suit a short run."""
    with Toolchain(targets) as toolchain, tempfile.TemporaryDirectory() as out:
        java = [toolchain.java.path, *COMPILER_JVM_OPTIONS, "-cp", classpath(toolchain.compiler_jars)]
        sources = [module / MAIN, module / TEST]
        for target in targets:
            libraries, folder = toolchain.test_libraries(target), Path(out, target)
            if target == "jvm":
                spawn(*java, JVM_COMPILER, "-no-stdlib", "-cp", classpath(libraries), "-d", folder, *sources)
                command = [java[0], "-cp", classpath([folder, *libraries, toolchain.helpers]), "parity.JUnitRunner"]
            else:
                compiler = [JS_COMPILER] if target == "js" else [WASM_COMPILER, f"-Xwasm-target={target}"]
                compiler += ["-libraries", classpath(libraries), "-ir-output-name", "tests", "-ir-output-dir"]
                spawn(*java, *compiler, folder / "klib", "-Xir-produce-klib-file", *sources)
                spawn(*java, *compiler, folder / "out", "-Xir-produce-js", f"-Xinclude={folder / 'klib/tests.klib'}")
                linked = folder / "out/tests.mjs"
                if target == "js":
                    linked = linked.with_suffix(".js").rename(linked.with_suffix(".cjs"))
                command = [toolchain.node.path, PACKAGE / "verify/node_runner.mjs", linked]
            results, problem = run_tests(Built(command), tests, toolchain.processes, 120)
            assert not problem and {result.outcome.value for result in results.values()} == {"passed"}


def cold(build, gradle, suite):
    def clean_gradle():
        gradle("clean")
        gradle("--stop")

    def clean_builds():
        shutil.rmtree(cache_folder() / "builds", ignore_errors=True)

    spawn(*PROCESS, "generate", "--slow", "--out", build / LANG_CORE / TEST)
    tasks = [*TEST_TASKS, "-PmochaTimeout=120s", "-Pkotlin.compiler.execution.strategy=in-process"]
    spawn(*PROCESS, "verify")
    gradle(*tasks)
    times = {"Gradle": seconds(lambda: gradle(*tasks), 1, clean_gradle)}
    gradle("--stop")
    both = [lambda: stock(build / LANG_CORE, TARGETS, plan(suite)), lambda: spawn(*PROCESS, "verify")]
    times["separate compiler calls"], ours = in_turns(both, COLD_RUNS, clean_builds)
    return times, ours


def after_an_edit(build, gradle, suite):
    source = build / METRIC_SOURCES / "Batch.kt"
    text = source.read_text()

    def edit():
        time.sleep(2)
        source.write_text(text.replace("The class axis is empty", f"The class axis is empty at {time.time()}"))

    spawn(*PROCESS, "generate", "--out", build / LANG_CORE / TEST)
    tests = plan(suite.where(lambda case: not case.slow))
    times = {"separate compiler calls": seconds(lambda: stock(build / LANG_CORE, ["jvm"], tests), COLD_RUNS, edit)}
    tasks = ["jvmTest", "--configuration-cache", "-Pkotlin.compiler.execution.strategy=daemon"]
    gradle(*tasks)
    times["Gradle"] = seconds(lambda: gradle(*tasks), EDITS, edit)
    gradle("--stop")
    command = [*PROCESS, "verify", "--watch", "--target", "jvm", "--port", source.parent]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as watching:

        def answered():
            verdict = next(line for line in watching.stdout if line.startswith(("PASSED", "FAILED", "Error")))
            assert verdict.startswith("PASSED")

        answered()
        ours = seconds(answered, EDITS, edit)
        watching.terminate()
    return times, ours


def main():
    with tempfile.TemporaryDirectory() as folder:
        os.environ["SKAINET_PARITY_CACHE"] = str(Path(folder, "cache"))
        build = one_module(Path(folder, "build"))
        print("| | verify | separate compiler calls | Gradle |\n|---|---|---|---|")
        with gradle_in(build) as gradle:
            for title, measure in {"cold, four targets": cold, "after an edit, JVM": after_an_edit}.items():
                peers, ours = measure(build, gradle, load())
                cells = [f"{peers[name]:.1f} s ({peers[name] / ours:.1f}x)" for name in sorted(peers, reverse=True)]
                print(f"| {title} | {ours:.2f} s | {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    main()
