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
    class_name, outcome, message = "", Outcome.PASSED, ""
    observations: frozenset[Observation] = frozenset()
    for event, body, observed in _EVENT.findall(output):
        fields = {
            name: re.sub(r"\|(.)", lambda m: _ESCAPES.get(m[1], m[1]), text) for name, text in _FIELD.findall(body)
        }
        if event == "testSuiteStarted":
            class_name = fields.get("name", "")
        elif event == "testStarted":
            transcript.unfinished = key_of(class_name, fields.get("name", ""))
            outcome, message, observations = Outcome.PASSED, "", frozenset()
        elif event == "testFailed":
            details = fields.get("details", "")
            outcome, message = (Outcome.of_exception(details), fields.get("message") or details.partition("\n")[0])
        elif event == "testFinished" and transcript.unfinished:
            transcript.finished.append((transcript.unfinished, Result(outcome, message, observations)))
            transcript.unfinished = None
        elif not event:
            found = _OBSERVATION.findall(observed)
            observations = frozenset(Observation(int(s), reading, a, v == "ok") for s, reading, a, v in found)
    return transcript


def other_output(output: str) -> str:
    """What the process said besides its reports."""
    return "\n".join(line for line in _EVENT.sub("", output).splitlines() if line.strip())
