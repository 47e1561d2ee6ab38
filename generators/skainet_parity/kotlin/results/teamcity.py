"""Reads a test process's output: TeamCity service messages, and the observations that our tests print."""

import re
from dataclasses import dataclass, field

from skainet_parity.kotlin.emit.plan import TestKey, key_of
from skainet_parity.kotlin.results.model import Outcome, Result, observations_in

_FIELD = re.compile(r" (\w+)='((?:[^|'\n]++|\|.)*+)'")
# Strict to the end of the line, so that nothing a port printed before it on that line can swallow it.
_EVENT = re.compile(rf"##teamcity\[(\w+)((?:{_FIELD.pattern})++) ?\]\r?$", re.MULTILINE)
_FAILURE_SIGN = "##teamcity[testFailed"
_ESCAPES = {"n": "\n", "r": "\r", "x": "\x85", "l": "\u2028", "p": "\u2029"}


@dataclass
class Transcript:
    finished: list[tuple[TestKey, Result]] = field(default_factory=list)
    unfinished: TestKey | None = None
    """The test that was running when the output ended."""


def read(output: str) -> Transcript:
    transcript = Transcript()
    class_name, now, start, position = "", 0.0, 0.0, 0
    failure: dict[str, str] = {}
    for found in _EVENT.finditer(output):
        event, fields = found[1], {name: _unescaped(text) for name, text in _FIELD.findall(found[2])}
        if event == "clock":  # From our runner for Node, because kotlin.test gives no durations on Wasm.
            now = _seconds(fields.get("ms"), now)
        elif event == "testSuiteStarted":
            class_name = fields.get("name", "")
        elif event == "testStarted":
            transcript.unfinished = key_of(class_name, fields.get("name", ""))
            failure, start, position = {}, now, found.end()
        elif event == "testFailed":
            failure = fields
        elif event == "testFinished" and transcript.unfinished:
            result = _result(output[position : found.start()], failure, _seconds(fields.get("duration"), now - start))
            transcript.finished.append((transcript.unfinished, result))
            transcript.unfinished = None
    return transcript


def _unescaped(text: str) -> str:
    return re.sub(r"\|(.)", lambda found: _ESCAPES.get(found[1], found[1]), text) if "|" in text else text


def _seconds(milliseconds: str | None, otherwise: float) -> float:
    try:
        return float(milliseconds or "") / 1000
    except ValueError:
        return otherwise


def _result(printed: str, failure: dict[str, str], seconds: float) -> Result:
    observations = observations_in(printed)
    if _FAILURE_SIGN not in printed:
        return Result(Outcome.PASSED, "", observations, seconds)
    kind = failure.get("details", "").partition("\n")[0].partition(":")[0].strip()
    message = failure.get("message", "The test failed, and other output garbled its report.")
    return Result.of_exception(kind, message, observations, seconds)


def other_output(output: str) -> str:
    """What the process said besides its reports."""
    lines = _EVENT.sub("", output).splitlines()
    return "\n".join(line for line in lines if line.strip() and not line.startswith("##parity["))
