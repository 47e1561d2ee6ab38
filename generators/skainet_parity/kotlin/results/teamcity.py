"""Reads a test process's output: TeamCity service messages, and the observations that our tests print."""

import re
from dataclasses import dataclass, field

from skainet_parity.kotlin.emit.plan import TestKey, key_of
from skainet_parity.kotlin.results.model import Observation, Outcome, Result

_EVENT = re.compile(r"##teamcity\[(\w+) (.*)\]\r?$|##parity\[(.*)\]\r?$", re.MULTILINE)
_FIELD = re.compile(r"\b(\w{1,20})='((?:[^|']|\|.)*+)'")
_OBSERVATION = re.compile(r"(\d{1,9}):([^:;]*):(\w+):(ok|wrong)")
_ESCAPES = {"n": "\n", "r": "\r", "x": "\x85", "l": "\u2028", "p": "\u2029"}


@dataclass
class Transcript:
    finished: list[tuple[TestKey, Result]] = field(default_factory=list)
    unfinished: TestKey | None = None
    """The test that was running when the output ended."""


def read(output: str) -> Transcript:
    transcript = Transcript()
    class_name, now, start = "", 0.0, 0.0
    failure: dict[str, str] | None = None
    observations: frozenset[Observation] = frozenset()
    for event, body, observed in _EVENT.findall(output):
        fields = {
            name: re.sub(r"\|(.)", lambda m: _ESCAPES.get(m[1], m[1]), text) for name, text in _FIELD.findall(body)
        }
        if event == "clock":  # From our runner for Node, because kotlin.test gives no durations on Wasm.
            now = _seconds(fields.get("ms"), now)
        elif event == "testSuiteStarted":
            class_name = fields.get("name", "")
        elif event == "testStarted":
            transcript.unfinished = key_of(class_name, fields.get("name", ""))
            failure, observations, start = None, frozenset(), now
        elif event == "testFailed":
            failure = fields
        elif event == "testFinished" and transcript.unfinished:
            seconds = _seconds(fields.get("duration"), now - start)
            transcript.finished.append((transcript.unfinished, _result(failure, observations, seconds)))
            transcript.unfinished = None
        elif not event:
            found = _OBSERVATION.findall(observed)
            observations = frozenset(Observation(int(s), reading, a, v == "ok") for s, reading, a, v in found)
    return transcript


def _seconds(milliseconds: str | None, otherwise: float) -> float:
    try:
        return float(milliseconds or "") / 1000
    except ValueError:
        return otherwise


def _result(failure: dict[str, str] | None, observations: frozenset[Observation], seconds: float) -> Result:
    if failure is None:
        return Result(Outcome.PASSED, "", observations, seconds)
    kind = failure.get("details", "").partition("\n")[0].partition(":")[0].strip()
    return Result.of_exception(kind, failure.get("message", ""), observations, seconds)


def other_output(output: str) -> str:
    """What the process said besides its reports."""
    return "\n".join(line for line in _EVENT.sub("", output).splitlines() if line.strip())
