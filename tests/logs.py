"""Scenarios and logs, written briefly."""

import json
import re

from invcheck.checks.logs import check_log
from invcheck.model.choosing import chosen_scenario
from invcheck.model.document import Document
from invcheck.model.resolve import resolve
from invcheck.notations.inv import reader as inv
from invcheck.notations.log import read_rows
from invcheck.notations.montiarc import reader as montiarc
from invcheck.search.traces import Traces

_ROW = re.compile(r"(\w*)([>!?])(\w*):([\w.]+)(?:\((.*)\))?")


def model_of(text):
    """A whole `.inv` or `.sd` file."""
    drawn = "sequencediagram" in text
    document = Document("s.sd" if drawn else "s.inv", text)
    (montiarc if drawn else inv).read(document)
    model = resolve([document])
    assert not model.findings, model.findings
    return model


def scenario(body, mode="complete", lifelines="lifeline a, b, c, d", before=""):
    """`;` ends a line, and a line may begin after `{` and end before `}`."""
    lines = f"{lifelines};{body}".replace("{", "{;").replace("}", ";}").replace(";", "\n")
    return f"{before}\n{mode} scenario S {{\n{lines}\n}}\n"


def traces_of(text, **options):
    return Traces(chosen_scenario(model_of(text), None), **options)


def rows(log):
    """`a>b:m(1,2)` is a whole message, `a!b:m` its sending, and `a?b:m` its receiving."""
    for word in log.split():
        sender, sign, receiver, name, args = _ROW.fullmatch(word).groups()
        row = json.dumps({"from": sender or None, "to": receiver or None, "name": name})[:-1]
        row += {">": "", "!": ', "half": "send"', "?": ', "half": "receive"'}[sign]
        yield (row + ("}" if args is None else f', "args": [{args}]}}')).encode()


def brief(trace):
    signs = {"whole": ">", "send": "!", "receive": "?"}
    return " ".join(f"{row.sender}{signs[row.half]}{row.receiver}:{row.name}" for row in trace)


def monitored(text, log, **options):
    model = model_of(text)
    logged = read_rows(rows(log), "log")
    return check_log(model, chosen_scenario(model, None), logged, "log", **options)


def verdict(text, log, **options):
    """`pass`, or the rule of the one finding and its line if that is in the log."""
    results = monitored(text, log, **options)
    if results.ok and not results.findings:
        return "pass"
    (found,) = results.findings
    assert results.status == {"undecided": 3, "nothing-checked": 0}.get(found.rule, 1)
    return f"{found.rule} {found.span.line}" if found.span.file == "log" else found.rule
