"""The options for data files, and the refusal that prints a whole command for each reading of one."""

import contextlib
import math
import os
import shlex
import subprocess
from collections.abc import Iterator
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING

import click
from click.core import ParameterSource

from skainet_parity.base.errors import ParityError
from skainet_parity.base.metrics import DEFAULT_BETA
from skainet_parity.base.text import printable
from skainet_parity.cli import options
from skainet_parity.review.samples.choices import Choices
from skainet_parity.review.samples.lists import as_list, names_in

if TYPE_CHECKING:
    from skainet_parity.review.samples.reading import Samples

_MOST_OFFERS = 12


def _names(_: click.Context, __: click.Parameter, text: str | None) -> tuple[str, ...]:
    return () if text is None else names_in(text)


def _sound_beta(_: click.Context, __: click.Parameter, value: float) -> float:
    if not 0 <= value < math.inf:
        raise click.BadParameter("it must be finite, and 0 or more.")
    return value


file_options = options.gathered(
    "choices",
    Choices,
    click.option("--target-column", "target", metavar="NAME", help="The column of the true classes."),
    click.option("--predicted-column", "predicted", metavar="NAME", help="The column of the predicted labels."),
    click.option(
        "--score-columns", "scores", callback=_names, metavar="LIST", help="The score columns, in class order."
    ),
    click.option("--score-class", metavar="NAME", help="The class that a single score stands for."),
    click.option("--classes", callback=_names, metavar="LIST", help="The class names, from class 0 up."),
    click.option(
        "--threshold", type=float, help="For one or two score columns. [default: by its scale for one, argmax for two]"
    ),
)
beta_option = click.option(
    "--beta", type=float, default=DEFAULT_BETA, show_default=True, callback=_sound_beta, help="The beta of F-beta."
)


def read_file(path: Path, choices: Choices) -> "Samples":
    """Importing scikit-learn takes as long as reading a million rows, so they overlap."""
    import importlib
    from concurrent.futures import ThreadPoolExecutor

    from skainet_parity.review.samples.sources import file_samples

    importlib.import_module("skainet_parity.review.samples.formats")  # First, so that no two threads import at once.
    with ThreadPoolExecutor(1) as pool:
        reading = pool.submit(file_samples, path, choices)
        importlib.import_module("skainet_parity.oracles.scikit")
        return reading.result()


@contextlib.contextmanager
def refusals_about(source: object) -> Iterator[None]:
    from skainet_parity.review.samples.deciding import UnsettledError

    try:
        yield
    except ParityError as error:
        lines = [printable(f"{source}: {error}")]
        offers = error.offers if isinstance(error, UnsettledError) else []
        if offers:
            lines.append("Run the command whose reading is right, if one is:")
        for offer in offers[:_MOST_OFFERS]:
            lines += ["", printable(offer.summary()), f"  {_command(offer.choices)}"]
        if len(offers) > _MOST_OFFERS:
            lines += ["", f"There are {len(offers) - _MOST_OFFERS} more, with other columns."]
        raise ParityError("\n".join(lines)) from None


def _command(choices: Choices) -> str:
    """The running command with all that the user gave it, and with these choices."""
    context, chosen = click.get_current_context(), asdict(choices)
    words = [*options.PROGRAM, str(context.command.name)]
    for parameter in context.command.params:
        name = str(parameter.name)
        value = chosen.get(name, context.params.get(name))
        was_typed = context.get_parameter_source(name) is ParameterSource.COMMANDLINE
        if value is None or value == () or not (was_typed or name in chosen):
            continue
        if isinstance(parameter, click.Argument):
            words.append(os.curdir + os.sep + str(value) if str(value).startswith("-") else str(value))
        elif value is True:
            words.append(parameter.opts[0])
        elif parameter.multiple:
            words += [word for each in value for word in (parameter.opts[0], str(each))]
        else:
            words += [parameter.opts[0], as_list(value) if isinstance(value, tuple) else str(value)]
    return subprocess.list2cmdline(words) if os.name == "nt" else " ".join(map(_shell_word, words))


def _shell_word(word: str) -> str:
    """Bytes that cannot be printed are spelled out, as bash and zsh read them."""
    if word.isprintable():
        return shlex.quote(word)
    return "$'" + "".join(chr(b) if chr(b).isalnum() and b < 128 else f"\\x{b:02x}" for b in os.fsencode(word)) + "'"
