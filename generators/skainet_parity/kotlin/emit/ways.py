"""The calls that make a metric, and which readings a port with some of the names can give."""

from functools import cache
from typing import NamedTuple

from skainet_parity.base.metrics import AVERAGINGS, METRICS, READINGS, MetricKind, Reading
from skainet_parity.fixtures.model import Case
from skainet_parity.kotlin.api import Names

_DEFAULTS = {"averaging": "macro", "dim": -1, "threshold": None}
_BINARY_DEFAULTS = {"averaging": "binary", "dim": -1, "threshold": 0.5}
_ANY_THRESHOLD = "any"


class Way(NamedTuple):
    kind: MetricKind
    name: str
    arguments: list[str]
    implied: dict[str, object]
    """The settings that the call leaves to defaults, and so can only express."""

    @property
    def call(self) -> str:
        return f"{self.name}({', '.join(self.arguments)})"

    @property
    def condition(self) -> str:
        """`expresses` in Kotlin."""
        return " && ".join(_condition(setting, value) for setting, value in self.implied.items())

    def expresses(self, reading: Reading, case: Case) -> bool:
        settings = {"averaging": reading.averaging, "dim": case.dim, "threshold": case.threshold32}
        return reading.metric == self.kind.key and all(
            settings[setting] is not None if value == _ANY_THRESHOLD else settings[setting] == value
            for setting, value in self.implied.items()
        )


def _condition(setting: str, value: object) -> str:
    if setting == "averaging":
        return f'how == "{value}"'
    if value == _ANY_THRESHOLD:
        return "threshold != null"
    return f"{setting} == {'null' if value is None else f'{value}f' if setting == 'threshold' else value}"


def _ways_of(kind: MetricKind) -> list[Way]:
    """By position, by name and by default, so that a wrong overload or default shows. The fullest call is first."""
    settings = [setting for setting in _DEFAULTS if kind.averaged or setting != "averaging"]
    beta = ["beta"] if kind.takes_beta else []

    def way(name: str, given: list[str], defaults: dict[str, object], by_name: bool = False) -> Way:
        arguments = [f"{each} = {each}" if by_name else each for each in (*beta, *given)]
        implied = {setting: defaults[setting] for setting in settings if setting not in given}
        return Way(kind, name, arguments, implied)

    with_threshold = way(kind.binary_factory, ["threshold"], _BINARY_DEFAULTS, by_name=True)
    ways = [
        way(kind.class_name, settings, _DEFAULTS),
        way(kind.class_name, ["dim", "threshold"], _DEFAULTS, by_name=True),
        way(kind.class_name, [], _DEFAULTS),
        way(kind.factory, ["averaging", "dim"] if kind.averaged else settings, _DEFAULTS),
        way(kind.factory, [], _DEFAULTS),
        with_threshold._replace(implied=with_threshold.implied | {"threshold": _ANY_THRESHOLD}),
        way(kind.binary_factory, [], _BINARY_DEFAULTS),
    ]
    return [each for each in ways if each.name in kind.kotlin_names]


WAYS = [way for kind in METRICS.values() for way in _ways_of(kind)]


def ways_in(names: Names) -> list[Way]:
    """The calls that compile against these names, and that give at least one reading."""
    averagings = {key for key, kind in AVERAGINGS.items() if kind.kotlin_name in names}
    return [
        way
        for way in WAYS
        if {"Metric", way.name} <= names
        and (not way.kind.averaged or any(way.implied.get("averaging", key) == key for key in averagings))
    ]


def readings_in(names: Names) -> list[Reading]:
    ways = ways_in(names)
    return [
        reading
        for reading in READINGS
        if reading.is_given_by(names)
        and any(
            way.kind.key == reading.metric and way.implied.get("averaging", reading.averaging) == reading.averaging
            for way in ways
        )
    ]


def readings_for(case: Case, names: Names) -> list[Reading]:
    """The case's readings that a port with these names has a call for."""
    if "computeForBatch" not in names and any(update.for_batch for update in case.updates()):
        return []
    ways, given = _offer(names)
    return [r for r in case.readings if r in given and any(way.expresses(r, case) for way in ways[r.metric])]


@cache
def _offer(names: Names) -> tuple[dict[str, list[Way]], set[Reading]]:
    ways = ways_in(names)
    return {key: [way for way in ways if way.kind.key == key] for key in METRICS}, set(readings_in(names))


def reduce_readings(names: Names) -> list[Reading]:
    """`reduce` takes any formula, so it needs no metric's class. An optional one's formula waits for its class."""
    if not {"reduce", "ClassCounts"} <= names:
        return []
    return [
        reading
        for reading in READINGS
        if reading.averaging
        and AVERAGINGS[reading.averaging].kotlin_name in names
        and (not METRICS[reading.metric].optional or reading.is_given_by(names))
    ]
