"""Options that several commands share."""

import functools
import os
import shlex
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from skainet_parity.base.contract import ALL_TARGETS, RULES
from skainet_parity.base.errors import ParityError, did_you_mean

if TYPE_CHECKING:
    from skainet_parity.fixtures.suite import Suite

Command = Callable[..., Any]
PATH = click.Path(path_type=Path)
PROGRAM = shlex.split(os.environ.get("SKAINET_PARITY_PROGRAM", "skainet-parity"))
"""How the user starts us, for the commands that we print."""


def options(*decorators: Callable[[Command], Command]) -> Callable[[Command], Command]:
    return lambda command: functools.reduce(lambda inner, decorate: decorate(inner), reversed(decorators), command)


def gathered(name: str, kind: type, *decorators: Callable[[Command], Command]) -> Callable[[Command], Command]:
    """Options that reach the command as one dataclass."""

    def decorate(command: Command) -> Command:
        @functools.wraps(command)
        def with_group(**values: Any) -> Any:
            group = kind(**{field: values.pop(field) for field in kind.__annotations__})
            return command(**values, **{name: group})

        return options(*decorators)(with_group)

    return decorate


def comma_list(_: click.Context, __: click.Parameter, text: str | None) -> list[str]:
    return [] if text is None else [item.strip() for item in text.strip().strip("[]").split(",")]


@dataclass(frozen=True)
class Selection:
    fixtures: tuple[Path, ...]
    with_shipped: bool
    level: str | None
    rule: str | None
    patterns: tuple[str, ...]
    compact: bool

    @functools.cached_property
    def whole(self) -> "Suite":
        from skainet_parity.base.resources import shipped
        from skainet_parity.oracles.loading import load_with_tolerances

        return load_with_tolerances([shipped("fixtures"), *self.fixtures] if self.with_shipped else self.fixtures)

    @functools.cached_property
    def chosen(self) -> "Suite":
        return self.whole.select(self.level, self.rule, self.patterns, self.compact)

    @functools.cached_property
    def checked(self) -> "Suite":
        """The chosen cases, unless the reference fails one of them."""
        from skainet_parity.oracles.loading import require_right

        require_right(self.chosen)
        return self.chosen

    @property
    def source_arguments(self) -> list[object]:
        words: list[object] = [word for path in self.fixtures for word in ("--fixtures", path)]
        return [*words, "--with-shipped"] if self.with_shipped else words

    def without_slow(self, keep_slow: bool) -> tuple["Suite", list[str]]:
        """The chosen cases, and a note if slow ones were left out."""
        quick = self.checked.where(lambda case: keep_slow or not case.slow)
        if not quick.files:
            raise ParityError("Every chosen case is tagged slow. Pass --slow to include them.")
        left_out = len(self.chosen.by_id) - len(quick.by_id)
        return quick, [f"Slow cases left out: {left_out}. --slow includes them."] if left_out else []


selection = gathered(
    "cases",
    Selection,
    click.option("--fixtures", type=PATH, multiple=True, help="A fixture file or folder, instead of the shipped set."),
    click.option("--with-shipped", is_flag=True, help="Use the shipped set as well as --fixtures."),
    click.option("--level", type=click.Choice(["core", "hazard"]), help="Only the cases of this level."),
    click.option("--rule", type=click.Choice(RULES), metavar="RULE", help="Only the cases that cite this rule."),
    click.option(
        "-k", "patterns", multiple=True, metavar="PATTERN", help="Only this id, or ids that contain or glob-match it."
    ),
    click.option("--compact", is_flag=True, help="Only the small, fixed subset of the core cases."),
)
public_only = click.option("--public-only", is_flag=True, help="Count the tests of internals as not applicable.")
known_failures = click.option("--known-failures", type=PATH, help="The port's list of cases that it is known to fail.")


def _targets(context: click.Context, parameter: click.Parameter, texts: tuple[str, ...]) -> list[str]:
    names = [name for text in texts for name in comma_list(context, parameter, text)]
    for name in names:
        if name not in (choices := (*ALL_TARGETS, "all")):
            raise click.BadParameter(f"{name} is none of {', '.join(choices)}.{did_you_mean(name, choices)}")
    return [target for target in ALL_TARGETS if target in names or "all" in names]


def port(default_targets: str, default_timeout: int) -> Callable[[Command], Command]:
    return options(
        click.option(
            "--port",
            metavar="PORT",
            help="A folder of Kotlin sources, a SKaiNET checkout, or maven:VERSION. [default: the bundled port]",
        ),
        click.option(
            "--target",
            "targets",
            multiple=True,
            callback=_targets,
            metavar="LIST",
            help=f"Any of {','.join(ALL_TARGETS)}, or all. [default: {default_targets}]",
        ),
        click.option(
            "--timeout",
            type=click.FloatRange(0, min_open=True),
            default=default_timeout,
            show_default=True,
            metavar="SECONDS",
            help="The time that one test may take.",
        ),
    )
