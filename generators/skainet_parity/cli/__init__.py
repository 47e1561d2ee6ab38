"""The command line. Commands import their stage when they run, which keeps `--help` quick."""

import io
import signal
import sys
from typing import Any

import click

from skainet_parity.base.errors import ParityError
from skainet_parity.cli import fixtures, fuzz, generate, mutate, report, review, verify
from skainet_parity.cli.options import PROGRAM
from skainet_parity.cli.startup import shorten_startup


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(self.commands)

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except BrokenPipeError:
            raise
        except ParityError as error:
            message, status = f"Error: {error}", 2
        except OSError as error:
            message, status = (
                f"Error: {error.filename}: {error.strerror}." if error.filename else f"Error: {error}",
                2,
            )
        except KeyboardInterrupt:
            message, status = "Interrupted.", 130
        click.echo(message, err=True)
        ctx.exit(status)


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 110})
@click.version_option(package_name="skainet-parity", message="skainet-parity %(version)s")
def cli() -> None:
    """Prove a Kotlin port of Precision, Recall, F1 and Accuracy right on every platform.

    Exit status: 0 all agree, 1 a disagreement, 2 bad input or a broken toolchain.
    """


@cli.command()
@click.argument("shell", type=click.Choice(["bash", "zsh", "fish"]))
def completion(shell: str) -> None:
    """Print the script that turns on tab completion in a shell."""
    from click.shell_completion import get_completion_class

    script = get_completion_class(shell)
    assert script
    click.echo(script(cli, {}, "skainet-parity", "_SKAINET_PARITY_COMPLETE").source())


_COMMANDS = [verify.verify, report.report, generate.generate, review.explain, review.add]
_COMMANDS += [fixtures.check, fixtures.fill, mutate.mutate, fuzz.fuzz]
cli.commands = {str(command.name): command for command in [*_COMMANDS, completion]}


def main() -> None:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")  # A Windows pipe cannot encode every id.
    # Ending by an exception lets each command stop its child processes.
    for name in ("SIGTERM", "SIGHUP"):
        if hasattr(signal, name) and signal.getsignal(getattr(signal, name)) is signal.SIG_DFL:
            signal.signal(getattr(signal, name), lambda number, _: sys.exit(128 + number))
    shorten_startup()
    cli(prog_name=" ".join(PROGRAM))
