"""Times each command as a whole process: on the quick cases and ten times them, beside its peer, and at the limits.

Run: PYTHONPATH=tests python -m benchmarks.command_speed
"""

import contextlib
import shutil
import sys
import tempfile
from functools import partial
from pathlib import Path

import numpy as np
import pandas
from msgspec.structs import replace

from benchmarks.verify_speed import in_turns, seconds
from commands import PROCESS, passing_results, spawn, write
from oversized import OVERSIZED, capped_memory
from skainet_parity.cases.fill import text_of
from skainet_parity.fixtures.suite import load

PEER = """
import sys, pandas
from sklearn import metrics
table = pandas.read_csv(sys.argv[1])
actual, predicted = table.pop("y_true").to_numpy(), table.to_numpy().argmax(1)
print(table.head(20), metrics.confusion_matrix(actual, predicted), metrics.accuracy_score(actual, predicted))
for average in (None, "macro", "micro"):
    print(metrics.precision_recall_fscore_support(actual, predicted, average=average, zero_division=0))
"""


def timed(*command, runs=5, **options):
    return seconds(lambda: spawn(*command, **options), runs)


def scores_file(rows):
    rng = np.random.default_rng(0)
    table = pandas.DataFrame(rng.random((rows, 10), dtype=np.float32)).add_prefix("score_")
    table.assign(y_true=rng.integers(0, 10, rows)).to_csv(f"{rows}.csv", index=False)
    return f"{rows}.csv"


def copies(times):
    """The quick cases under new ids, with a build's results for them."""
    quick = load().where(lambda case: not (case.slow or case.jvm_only))
    for number in range(times):
        for path, cases in quick.files.items():
            renamed = [replace(case, id=f"{case.id}-{number}") for case in cases]
            write(f"x{times}/{path.stem}{number}.yaml", text_of(path.name, renamed))
    spawn(*PROCESS, "generate", "--fixtures", f"x{times}", "--out", f"built{times}")
    write(f"results{times}/jvmTest/TEST-all.xml", passing_results(Path(f"built{times}").rglob("*.kt")))


def scaling():
    print("\n| command | quick cases | ten times |\n|---|---|---|")
    commands = ["check", "generate --out out{}", "generate --format gguf --out gguf{}", "mutate", "report results{}"]
    commands += ["report results{} --html out.html", "explain macro-is-unweighted-0", "verify --target jvm"]
    copies(1), copies(10)
    for command in commands:
        status = 1 if command == "mutate" else 0  # Some faults need a slow case.
        lines = [[*PROCESS, *command.format(n).split(), "--fixtures", f"x{n}"] for n in (1, 10)]
        cells = [timed(*line, runs=1, status=status) for line in lines]
        print(f"| `{command.format('')}` | {cells[0]:.1f} s | {cells[1]:.1f} s |", flush=True)
    adding = [
        timed(*PROCESS, "add", scores_file(n), "--id", "a", "--why", "b", "--to", f"{n}.yaml", runs=1)
        for n in (5000, 50_000)
    ]
    print(f"| `add`, 50,000 scores | {adding[0]:.1f} s | {adding[1]:.1f} s |")
    fuzzing = [timed(*PROCESS, "fuzz", "--sequences", n, runs=1) for n in (1, 2_000, 20_000)]
    print(f"| `fuzz`, 2,000 sequences | {fuzzing[1]:.1f} s | {fuzzing[2]:.1f} s |")
    print(f"| `fill` | {timed(*PROCESS, 'fill', '--out', 'filled', runs=1):.1f} s | |")


def peers():
    large = scores_file(1_000_000)
    rows = {
        "`--help`": (["--help"], "`import numpy`", ["import numpy"]),
        "`generate`": (["generate", "--out", "out"], "`import sklearn.metrics`", ["import sklearn.metrics"]),
        "`explain`, 1,000 x 10": (["explain", scores_file(1000)], "pandas and scikit-learn", [PEER, "1000.csv"]),
        "`explain`, 1,000,000 x 10": (["explain", large], "pandas and scikit-learn", [PEER, large]),
    }
    print("| command | time | peer | its time | ratio |\n|---|---|---|---|---|")
    for title, (arguments, peer, script) in rows.items():
        both = [partial(spawn, *PROCESS, *arguments), partial(spawn, sys.executable, "-c", *script)]
        ours, theirs = in_turns(both, 5, lambda: shutil.rmtree("out", ignore_errors=True))
        print(f"| {title} | {ours:.2f} s | {peer} | {theirs:.2f} s | {theirs / ours:.1f}x |", flush=True)


def limits():
    print("\n| past the limit of | refused in |\n|---|---|")
    for name, (make, _) in OVERSIZED.items():
        command = [*PROCESS, "check", "--fixtures", write("big.yaml", make())]
        print(f"| {name} | {timed(*command, runs=3, status=2, preexec_fn=capped_memory):.2f} s |", flush=True)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder):
        for part in (peers, scaling, limits):
            if part.__name__ in sys.argv[1:] or not sys.argv[1:]:
                part()
