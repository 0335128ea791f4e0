"""The explanation of each rule, from rules.toml: for the terminal, and as the docs' reference."""

import tomllib
from collections.abc import Mapping, Sequence
from functools import cache
from pathlib import Path
from textwrap import fill, indent
from typing import NamedTuple

from invcheck.model.findings import SEVERITIES, Severity
from invcheck.report.page import PLAIN_WIDTH, Page

_MARKDOWN_WIDTH = 88
_INTRODUCTION = """\
# Rules

<!-- Made by `invcheck explain --format markdown`, from invcheck/report/rules.toml. -->

`invcheck explain RULE` prints any entry of this page. An error fails a check, a warning fails it
only with `--strict`, and a note never does. [Configuration](configuration.md) says how to select,
ignore and suppress rules.

Each example has the finding with its `-` lines, and no finding with its `+` lines.
"""


class Rule(NamedTuple):
    """`example` is a diff from a faulty model to a sound one, checked as `file` with `options`."""

    name: str
    severity: Severity
    summary: str
    meaning: str
    mend: str
    example: str
    file: str = "example.inv"
    options: Sequence[str] = ()

    @property
    def command(self) -> str:
        return " ".join(["invcheck check", self.file, *self.options])


@cache
def rules() -> Mapping[str, Rule]:
    written = tomllib.loads(Path(__file__).with_suffix(".toml").read_text(encoding="utf-8"))
    return {name: Rule(name, severity, **written[name]) for name, severity in SEVERITIES.items()}


def listing() -> str:
    widest = max(map(len, rules()))
    page = Page()
    for rule in rules().values():
        page.wrap((f"{rule.name:{widest}}  {rule.severity:7}  ", ""), rule.summary)
    return page.plain()


def explanation(rule: Rule) -> str:
    return _paragraphs(
        f"{rule.name} ({rule.severity})",
        *_sentences(rule, PLAIN_WIDTH),
        f"`{rule.command}` finds it\nwith the - lines, and not with the + lines:",
        indent(rule.example.rstrip(), "  "),
    )


def section(rule: Rule) -> str:
    """The explanation in Markdown."""
    return _paragraphs(
        f"## {rule.name}",
        *_sentences(rule, _MARKDOWN_WIDTH),
        f"Example ({rule.severity}), for `{rule.command}`:",
        f"```diff\n{rule.example}```",
    )


def reference() -> str:
    rows = [f"| [{r.name}](#{r.name}) | {r.severity} | {r.summary} |" for r in rules().values()]
    table = _paragraphs("\n".join(["| Rule | Severity | Meaning |", "|---|---|---|", *rows]))
    return "\n".join([_INTRODUCTION, table, *map(section, rules().values())])


def _sentences(rule: Rule, width: int) -> list[str]:
    texts = f"{rule.summary} {rule.meaning}", f"To mend it: {rule.mend[0].lower()}{rule.mend[1:]}"
    return [fill(text, width, break_on_hyphens=False) for text in texts]


def _paragraphs(*paragraphs: str) -> str:
    return "\n\n".join(paragraphs) + "\n"
