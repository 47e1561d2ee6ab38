"""Times `verify` beside separate stock compiler calls and a Gradle build, on the same tests and port.

Cold means that every tool is downloaded and nothing is compiled. The first run installs the tools into a cache of the
benchmark's own. Run: PYTHONPATH=tests python -m benchmarks.verify_speed [--help]
"""

import os
import re
import shlex
import shutil
import statistics
import subprocess
import tempfile
import time
from pathlib import Path

import click

from benchmarks.kotlin_peers import Gradle, separate_calls
from commands import PROCESS
from gradle_builds import like_skainet
from kotlin_ports import BUNDLED, FAULTS, plant
from skainet_parity.base.contract import ALL_TARGETS, TARGETS
from skainet_parity.base.files import write_whole
from skainet_parity.base.resources import cache_folder
from skainet_parity.kotlin.toolchain.toolchain import Toolchain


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


def verify(*arguments):
    """A port may fail tests, but all must run."""
    done = subprocess.run([*PROCESS, "verify", *map(str, arguments)], capture_output=True, text=True)
    assert re.search(r"^(PASSED|FAILED)", done.stdout, re.MULTILINE), done.stdout + done.stderr
    return done.stdout


def forget_builds():
    shutil.rmtree(cache_folder() / "builds", ignore_errors=True)


def edit(port):
    """Changes a message inside a function of the largest file that has one, after a pause such as a person makes."""
    message = re.compile(r'(require\(.*\) \{\s*")')
    source = max((path for path in port.rglob("*.kt") if message.search(path.read_text())), key=os.path.getsize)
    time.sleep(1)
    write_whole({source: message.sub(rf"\g<1>{time.time_ns() % 10**6} ", source.read_text(), count=1).encode()})


def watched(port, targets, edits):
    forget_builds()  # Like Gradle's daemon, it has compiled the tests once.
    command = [*PROCESS, "verify", "--watch", "--target", ",".join(targets), "--port", port]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as watching:

        def answered():
            verdict = next(line for line in watching.stdout if re.match("PASSED|FAILED|INCOMPLETE|Error", line))
            assert verdict.startswith(("PASSED", "FAILED")), verdict

        try:
            answered()
            return seconds(answered, edits, lambda: edit(port))
        finally:
            watching.terminate()


def row(title, ours, peers=()):
    cells = [f"{name}: {theirs:.1f} s ({theirs / ours:.1f}x)" for name, theirs in dict(peers).items()]
    print(f"| {title} | {ours:.2f} s | {'; '.join(cells)} |", flush=True)


def after_edits(gradle, edits):
    gradle.generate()
    theirs = {}
    for title, targets in {"`--watch`, four targets": TARGETS, "`--watch`, JVM": ["jvm"]}.items():
        gradle.test(targets, warm=True)
        theirs[title] = targets, seconds(lambda t=targets: gradle.test(t, warm=True), edits, lambda: edit(gradle.port))
    gradle.stop()
    for title, (targets, warm) in theirs.items():
        row(title, watched(gradle.port, targets, edits), {"warm Gradle": warm})


def cold(gradle, rounds):
    def start_afresh():
        gradle.clean()
        forget_builds()

    def in_gradle():
        gradle.test(TARGETS, warm=False)

    gradle.generate("--slow")
    gradle.prepare()
    outputs = []
    rivals = [in_gradle, lambda: separate_calls(gradle.module), lambda: outputs.append(verify("--port", gradle.port))]
    by_gradle, by_calls, ours = in_turns(rivals, rounds, start_afresh)
    row("cold, four targets", ours, {"Gradle": by_gradle, "separate compiler calls": by_calls})
    if "FAILED" not in outputs[-1]:
        outputs.append(verify("--port", plant(gradle.folder / "faulty", FAULTS["f1-is-jaccard"])))
    printed = shlex.split(re.search(r"rerun:? .*? verify (.*)", outputs[-1])[1])
    row("the one-case rerun that a failure prints", seconds(lambda: verify(*printed), 3), {"the cold run": ours})


def other_commands(gradle, rounds):
    native = ["--target", "native", "--port", gradle.port]
    row("`verify --target native`, cold", seconds(lambda: verify(*native), rounds, forget_builds))
    checkout = Gradle(gradle.folder.with_name("checkout"), gradle.port, like_skainet)
    in_checkout = ["--gradle", "--target", "jvm", "--port", checkout.folder]
    row("`verify --gradle --target jvm`, cold", seconds(lambda: verify(*in_checkout), rounds, checkout.clean))


@click.command()
@click.option("--port", type=click.Path(exists=True, path_type=Path), default=BUNDLED, help="A folder of sources.")
@click.option("--rounds", default=1, show_default=True, help="Of each cold run.")
@click.option("--edits", default=5, show_default=True, help="For each warm run.")
@click.option("--only", type=click.Choice(["watch", "cold", "commands"]), multiple=True, help="Only these rows.")
def main(port, rounds, edits, only):
    os.environ["SKAINET_PARITY_CACHE"] = str(cache_folder() / "benchmark")
    parts = only or ("watch", "cold", "commands")
    with Toolchain(ALL_TARGETS if "commands" in parts else TARGETS) as toolchain:
        toolchain.prepare()
    forget_builds()
    verify("--compact")  # The first compilation after an installation also writes the compiler's class archive.
    print("| | verify | beside |\n|---|---|---|")
    with tempfile.TemporaryDirectory() as folder:
        gradle = Gradle(Path(folder, "build"), port)
        try:
            if "watch" in parts:
                after_edits(gradle, edits)
            if "cold" in parts:
                cold(gradle, rounds)
            if "commands" in parts:
                other_commands(gradle, rounds)
        finally:
            gradle.stop()


if __name__ == "__main__":
    main()
