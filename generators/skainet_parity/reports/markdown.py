"""The short verdict, for a pull-request comment or a CI job summary."""

import re
from collections.abc import Iterator

from skainet_parity.base.files import REPORT_MARK
from skainet_parity.base.text import printable
from skainet_parity.reports.answers import first_line, input_line
from skainet_parity.reports.causes import Cause
from skainet_parity.reports.report import ABOUT_HAZARDS, Report
from skainet_parity.reports.standings import LEVEL_NAMES
from skainet_parity.review.blocks import markdown_escaped

_MOST_ITEMS = 12  # With the next limit, this keeps within the 65,536 characters of a GitHub comment.
_MOST_CHARACTERS = 400
_LINK = re.compile(r"://|\w@|@\w|#\d|:\w+:|\bwww\.|\bGH-\d", re.IGNORECASE)
_BLOCK_START = re.compile(r"\d+[.)]|[-+>=\s]")


def text(report: Report) -> bytes:
    return ("\n\n".join(_paragraphs(report)) + "\n").encode(errors="replace")


def _paragraphs(report: Report) -> Iterator[str]:
    yield f"<!-- {REPORT_MARK} -->"
    yield f"## skainet-parity: {report.word}"
    yield f"**{report.summary}**, on {_text(', '.join(report.run.results))}."
    if alerts := [*report.run.problems, *report.objections, *report.remarks]:
        yield _list(alerts)
    for level, name in LEVEL_NAMES.items():
        if causes := report.causes_at(level):
            yield f"### {name.capitalize()}: {report.levels[level]}"
            if level == "hazard":
                yield " ".join(ABOUT_HAZARDS)
            yield "\n".join(_shortened([_cause(report, cause) for cause in causes]))
    if report.gaps:
        yield "### Not covered"
        yield _list(report.gaps)
    yield "### About this run"
    commit = f", at commit {report.commit}" if report.commit else ""
    facts = [f"Port: {report.run.port}{commit}", *report.run.notes, report.comparison, f"Tools: {report.tools_text}"]
    yield f"{_list([fact for fact in facts if fact])}\n- Command: {_code(report.command)}"


def _cause(report: Report, cause: Cause) -> str:
    smallest = cause.smallest
    lines = [f"- **{_prose(cause.title)}** ({_text(cause.extent)})"]
    if cause.rule:
        lines.append(f"Rule `{cause.rule}`: {cause.rule_text}")
    lines += [
        f"Change: {_prose(cause.remedy)}",
        f"Smallest: {_code(smallest.case.id)}, {_text(first_line(report.run, smallest))}",
    ]
    if given := input_line(smallest):
        lines.append(f"Input: {_code(given)}")
    return "\n  - ".join([*lines, f"Rerun: {_code(report.rerun(smallest))}"])


def _list(items: list[str]) -> str:
    return "\n".join(_shortened([f"- {_code(item) if _BLOCK_START.match(item) else _text(item)}" for item in items]))


def _shortened(items: list[str]) -> list[str]:
    if len(items) <= _MOST_ITEMS:
        return items
    return [*items[:_MOST_ITEMS], f"- and {len(items) - _MOST_ITEMS:,} more, which `--html` shows"]


def _prose(sentence: str) -> str:
    """A sentence whose backticks mark code."""
    return "".join(_code(part) if index % 2 else _text(part) for index, part in enumerate(sentence.split("`")) if part)


def _text(text: str) -> str:
    """GitHub makes links of addresses and mentions even if they are escaped, so those go in a code span."""
    if _LINK.search(text):
        return _code(text)
    return markdown_escaped(_cut(text))


def _code(text: str) -> str:
    text = printable(_cut(text))
    fence = "`" * (1 + max(map(len, re.findall("`+", text)), default=0))
    return f"{fence} {text} {fence}" if "`" in text else f"`{text}`"


def _cut(text: str) -> str:
    return text if len(text) <= _MOST_CHARACTERS else f"{text[:_MOST_CHARACTERS]}..."
