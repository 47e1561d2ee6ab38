"""The commands for reviewers and their data."""

import json
import os
import sys
from pathlib import Path
from typing import TYPE_CHECKING

import click
from click.core import ParameterSource

from skainet_parity.base.errors import ParityError
from skainet_parity.base.text import columns, counted, printable
from skainet_parity.cli import options
from skainet_parity.cli.data_files import beta_option, file_options, read_file, refusals_about
from skainet_parity.cli.options import PATH, Selection
from skainet_parity.review.samples.choices import Choices

if TYPE_CHECKING:
    from skainet_parity.review.explain import Explanation

_DATA_SUFFIXES = (".csv", ".tsv", ".txt", ".npz", ".parquet", ".json", ".jsonl", ".ndjson", ".gz")
_TYPED = "Typed labels"


@click.command()
@click.argument("subject", metavar="[CASE_ID | FILE]", required=False)
@click.option("--predicted", "typed_predicted", metavar="LIST", help="Predicted labels, as in 2,0,1,2.")
@click.option("--targets", "typed_targets", metavar="LIST", help="True labels, as in 2,1,1,0.")
@click.option("--list", "list_cases", is_flag=True, help="List the cases, by --rule, --level or -k.")
@click.option("--markdown", is_flag=True, help="Print Markdown, to paste into a pull request.")
@click.option("--json", "as_json", is_flag=True, help="Print JSON, for scripts.")
@beta_option
@file_options
@options.selection
def explain(
    subject: str | None,
    typed_predicted: str | None,
    typed_targets: str | None,
    list_cases: bool,
    markdown: bool,
    as_json: bool,
    beta: float,
    choices: Choices,
    cases: Selection,
) -> None:
    """Work a result through, step by step.

    It takes a case's id, two lists of labels, or a CSV, TSV, JSON Lines, Parquet or NPZ file.
    """
    from skainet_parity.review.blocks import as_markdown, as_text

    typed = typed_predicted is not None or typed_targets is not None
    listing = list_cases or bool(cases.rule or cases.level or cases.patterns or cases.compact)
    if [subject is not None, typed, listing].count(True) != 1 or (markdown and as_json):
        raise click.UsageError(
            "Give one of: a case id, a file, --predicted with --targets, or --list. Choose one format."
        )
    if listing:
        _list(cases, as_json)
        return
    if subject is None:
        explanation = _explain_typed(typed_predicted or "", typed_targets or "", choices, beta)
    elif os.path.isfile(subject):  # noqa: PTH113 (Path.is_file raises on a long id)
        explanation = _explain_file(subject, choices, beta)
    else:
        explanation = _explain_case(subject, choices, beta, cases)
    if as_json:
        click.echo(json.dumps(explanation.data(), indent=2))
    else:
        click.echo((as_markdown if markdown else as_text)(explanation.blocks))
    sys.exit(0 if explanation.agrees else 1)


def _explain_typed(predicted: str, targets: str, choices: Choices, beta: float) -> "Explanation":
    from skainet_parity.review.explain import explain_samples
    from skainet_parity.review.samples.sources import typed_samples

    with refusals_about(_TYPED):
        return explain_samples(_TYPED, typed_samples(predicted, targets, choices), beta)


def _explain_file(file: str, choices: Choices, beta: float) -> "Explanation":
    with refusals_about(file):
        samples = read_file(Path(file), choices)
    from skainet_parity.review.explain import explain_samples  # Only now, so that the file is read meanwhile.

    return explain_samples(str(Path(file)), samples, beta)


def _explain_case(case_id: str, choices: Choices, beta: float, cases: Selection) -> "Explanation":
    if case_id not in cases.whole.by_id and (case_id.lower().endswith(_DATA_SUFFIXES) or os.sep in case_id):
        raise ParityError(f"{printable(case_id)}: no such file.")
    if choices != Choices():
        raise click.UsageError(
            "A case has its own settings: the options for columns, classes and threshold are for files."
        )
    case = cases.whole.find(case_id)
    from skainet_parity.review.explain import explain_case

    has_beta = click.get_current_context().get_parameter_source("beta") is ParameterSource.COMMANDLINE
    return explain_case(case, beta if has_beta else case.beta)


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
@beta_option
@file_options
def add(file: Path, case_id: str, why: str, to: Path, beta: float, choices: Choices) -> None:
    """Turn a data file into a checked fixture."""
    from skainet_parity.fixtures import limits
    from skainet_parity.fixtures.append import append_case
    from skainet_parity.oracles.check import check_cases
    from skainet_parity.review.add import case_of

    for option, text in {"--id": case_id, "--why": why}.items():
        if not text.strip() or len(text) > limits.TEXT:
            raise click.UsageError(f"{option} takes 1 to {limits.TEXT:,} characters.")
    with refusals_about(file):
        samples = read_file(file, choices)
        case = case_of(samples, case_id, why, beta)
    findings = check_cases([case])
    if findings.problems:
        click.echo("\n".join([f"FAILED: {to} is left as it is.", *findings.problems[case_id]]))
        sys.exit(1)
    append_case(to, case)
    checked = counted(findings.by_scikit_learn, "value")
    lines = [*samples.description(), f"Added {case_id} to {to}: {checked} checked against scikit-learn."]
    click.echo("\n".join(map(printable, lines)))
