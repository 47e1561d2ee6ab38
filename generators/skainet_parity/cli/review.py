"""The commands for reviewers and their data."""

import json
import os
import sys
from pathlib import Path
from typing import TYPE_CHECKING

import click

from skainet_parity.base.errors import ParityError
from skainet_parity.base.text import columns, counted, printable
from skainet_parity.cli import options
from skainet_parity.cli.options import PATH, Selection, comma_list
from skainet_parity.review.samples.columns import Choices

if TYPE_CHECKING:
    from skainet_parity.review.explain import Explanation
    from skainet_parity.review.samples.reading import Samples

_DATA_SUFFIXES = (".csv", ".tsv", ".txt", ".npz")

_file_options = options.gathered(
    "choices",
    Choices,
    click.option("--target-column", "target", metavar="NAME", help="The column of the true classes."),
    click.option("--predicted-column", "predicted", metavar="NAME", help="The column of the predicted labels."),
    click.option(
        "--score-columns", "scores", callback=comma_list, metavar="LIST", help="The score columns, in class order."
    ),
    click.option("--classes", callback=comma_list, metavar="LIST", help="The class names, from class 0 up."),
    click.option(
        "--threshold", type=float, help="For one or two score columns. [default: 0.5 for one, argmax for two]"
    ),
)


@click.command()
@click.argument("subject", metavar="[CASE_ID | FILE]", required=False)
@click.option(
    "--predicted", "typed_predicted", callback=comma_list, metavar="LIST", help="Predicted labels, as in 2,0,1,2."
)
@click.option("--targets", "typed_targets", callback=comma_list, metavar="LIST", help="True labels, as in 2,1,1,0.")
@click.option("--list", "list_cases", is_flag=True, help="List the cases, by --rule, --level or -k.")
@click.option("--markdown", is_flag=True, help="Print Markdown, to paste into a pull request.")
@click.option("--json", "as_json", is_flag=True, help="Print JSON, for scripts.")
@_file_options
@options.selection
def explain(
    subject: str | None,
    typed_predicted: list[str],
    typed_targets: list[str],
    list_cases: bool,
    markdown: bool,
    as_json: bool,
    choices: Choices,
    cases: Selection,
) -> None:
    """Work a result through, step by step.

    It takes a case's id, a CSV, TSV or NPZ file, or two lists of labels.
    """
    from skainet_parity.review.blocks import as_markdown, as_text

    typed = bool(typed_predicted or typed_targets)
    listing = list_cases or bool(cases.rule or cases.level or cases.patterns)
    if [subject is not None, typed, listing].count(True) != 1 or (markdown and as_json):
        raise click.UsageError(
            "Give one of: a case id, a file, --predicted with --targets, or --list. Choose one format."
        )
    if listing:
        _list(cases, as_json)
        return
    if subject is None:
        from skainet_parity.review.explain import explain_samples
        from skainet_parity.review.samples.reading import typed_samples

        explanation = explain_samples("Typed labels", typed_samples(typed_predicted, typed_targets, choices), 2.0)
    else:
        explanation = _explain_subject(subject, choices, cases)
    if as_json:
        click.echo(json.dumps(explanation.data(), indent=2))
    else:
        click.echo((as_markdown if markdown else as_text)(explanation.blocks))
    sys.exit(0 if explanation.agrees else 1)


def _explain_subject(subject: str, choices: Choices, cases: Selection) -> "Explanation":
    from skainet_parity.review.explain import explain_case, explain_samples

    if os.path.isfile(subject):  # noqa: PTH113 (Path.is_file raises on a long id)
        return explain_samples(subject, _read_beside_import(Path(subject), choices), 2.0)
    if subject not in cases.whole.by_id and (subject.lower().endswith(_DATA_SUFFIXES) or os.sep in subject):
        raise ParityError(f"{subject}: no such file.")
    if any(vars(choices).values()) or choices.threshold is not None:
        raise click.UsageError(
            "A case has its own settings: the options for columns, classes and threshold are for files."
        )
    return explain_case(cases.whole.find(subject))


def _read_beside_import(path: Path, choices: Choices) -> "Samples":
    """Importing scikit-learn takes as long as reading a million rows, so they overlap."""
    import importlib
    from concurrent.futures import ThreadPoolExecutor

    from skainet_parity.review.samples.reading import read_samples, reader_for

    reader_for(path)  # Imported first, so that no two threads import at once.
    with ThreadPoolExecutor(1) as pool:
        reading = pool.submit(read_samples, path, choices)
        importlib.import_module("skainet_parity.oracles.scikit")
        return reading.result()


def _list(cases: Selection, as_json: bool) -> None:
    chosen = cases.chosen.by_id.values()
    if as_json:
        click.echo(
            json.dumps([{"id": c.id, "level": c.level, "rules": c.rules, "why": c.why} for c in chosen], indent=2)
        )
    else:
        click.echo("\n".join(columns([[printable(c.id), ",".join(c.rules), printable(c.why)] for c in chosen])))


@click.command()
@click.argument("file", type=PATH)
@click.option("--id", "case_id", required=True, help="The case's id, as in bug-report-two-classes.")
@click.option("--why", required=True, help="The bug that the case hunts.")
@click.option("--to", type=PATH, required=True, metavar="FIXTURES.yaml", help="Your fixture file, made if absent.")
@_file_options
def add(file: Path, case_id: str, why: str, to: Path, choices: Choices) -> None:
    """Turn a CSV, TSV or NPZ file into a checked fixture."""
    from skainet_parity.fixtures import limits
    from skainet_parity.fixtures.append import append_case
    from skainet_parity.oracles.check import check_cases
    from skainet_parity.review.add import case_of

    for option, text in {"--id": case_id, "--why": why}.items():
        if not text.strip() or len(text) > limits.TEXT:
            raise click.UsageError(f"{option} takes 1 to {limits.TEXT:,} characters.")
    samples = _read_beside_import(file, choices)
    case = case_of(samples, case_id, why)
    findings = check_cases([case])
    if findings.problems:
        click.echo("\n".join([f"FAILED: {to} is left as it is.", *findings.problems[case_id]]))
        sys.exit(1)
    append_case(to, case)
    click.echo("\n".join(map(printable, samples.description())))
    checked = counted(findings.by_scikit_learn, "value")
    click.echo(f"Added {printable(case_id)} to {to}: {checked} checked against scikit-learn.")
