"""Small prediction files, and what `explain` makes of them."""

import json
import shlex
from collections import Counter

from commands import run, write

WORKED = {"0": {"tp": 0, "fp": 1, "fn": 1}, "1": {"tp": 1, "fp": 0, "fn": 1}, "2": {"tp": 1, "fp": 1, "fn": 0}}


def table(rows, name="data.csv"):
    """` / ` parts the rows."""
    return write(name, rows.replace(" / ", "\n") + "\n")


def explained(*arguments):
    return json.loads(run("explain", *arguments, "--json"))


def pairs(text):
    """`10 11` is a sample of target 1 that was predicted 0, and a hit on class 1."""
    return Counter(text.split())


def pairs_in(result):
    return Counter({f"{cell['target']}{cell['predicted']}": cell["samples"] for cell in result["confusion"]})


def commands_in(refusal):
    return [shlex.split(line)[1:] for line in refusal.splitlines() if line.startswith("  skainet-parity ")]


def offered(*arguments):
    """Runs each command that the refusal prints. It must give the accuracy that stands above it."""
    refusal = run("explain", *arguments, "--json", status=2)
    results = [json.loads(run(*command)) for command in commands_in(refusal)]
    stated = [line.rpartition("Accuracy ")[2] for line in refusal.splitlines() if "Accuracy " in line]
    assert stated == [f"{round(each['accuracy'] * each['samples'])}/{each['samples']}." for each in results]
    return list(map(pairs_in, results))
