"""Each failing run as a sequence diagram."""

from invcheck.model.document import Model
from invcheck.model.findings import Finding, Step
from invcheck.model.results import Results
from invcheck.model.scenario import Message, Scenario, walk
from invcheck.notations.writing.phrasing import indented
from invcheck.notations.writing.sequence_diagrams import Cast
from invcheck.notations.writing.style import Diagram, Style, style_of
from invcheck.report.wording import value_text

_NO_LIFELINE = "machine"


def render(results: Results, notation: str) -> str:
    """Errors and warnings that come with no run are listed in a last diagram of their own."""
    style = style_of(notation)
    diagrams = [_run(found, results.model, style) for found in results.findings if found.trace]
    others = [f for f in results.findings if not f.trace and f.severity != "note"]
    if others or not diagrams:
        texts = [f"{_headline(found)}: {_words(found)}" for found in others] or ["no run fails"]
        lines = [style.participant("invcheck"), *(style.note(["invcheck"], t) for t in texts)]
        diagrams.append(Diagram("sequence", "Findings with no run", lines))
    return style.file([style.text(diagram) for diagram in diagrams])


def _headline(found: Finding) -> str:
    return f"{found.severity}[{found.rule}] at {found.span.file}:{found.span.line}"


def _words(found: Finding) -> str:
    return found.message.replace("`", "'")


def _refused(found: Finding, scenario: Scenario | None) -> list[Step]:
    """The message at which the run stops."""
    statements = walk(scenario.body) if scenario and found.rule == "message-order" else ()
    messages = (s for s in statements if isinstance(s, Message) and s.span == found.span)
    return [Step("message", m.receiver, m.text or m.name, m.sender) for m in messages][:1]


def _run(found: Finding, model: Model, style: Style) -> Diagram:
    scenario = model.scenarios.get(found.scenario)
    steps = [
        step._replace(lifeline=step.lifeline or _NO_LIFELINE) if _is_of_a_machine(step) else step
        for step in (*found.trace, *_refused(found, scenario))
    ]
    names = [name for step in steps for name in (step.sender, step.lifeline) if name]
    columns = [line.name for line in scenario.lifelines if line.name in names] if scenario else []
    edged = any(_is_arrow(step) and not (step.sender and step.lifeline) for step in steps)
    cast = Cast({name: name for name in columns + names or [_NO_LIFELINE]}, style, edged=edged)
    codes = list(cast.codes.values())
    across = list(dict.fromkeys((codes[0], codes[-1])))
    drawn: list[list[str]] = []
    for step in steps:
        if step.kind == "repeat":
            start = max(len(drawn) - step.length, 0)
            turn = [*lines for lines in drawn[start:]]
            loop = [f"loop {step.times + 1} times, the first as shown", *indented(turn), "end"]
            drawn[start:] = [loop, *[[] for _ in drawn[start:]]]
        elif step.kind == "choice":
            drawn.append([style.note(across, f"takes {step.text}")])
        else:
            drawn.append(_step(step, cast, style))
    values = [f"{name} = {value_text(v)}" for name, v in (found.counter_model or {}).items()]
    verdict = _words(found) + (f" (with {', '.join(values)})" if values else "")
    lines = [*part for part in drawn]
    ending = style.note(across, verdict, "pink")
    return Diagram("sequence", _headline(found), [*cast.lines, *lines, ending])


def _is_of_a_machine(step: Step) -> bool:
    return step.kind in ("start", "event", "silent")


def _is_arrow(step: Step) -> bool:
    return step.kind in ("message", "event") and bool(step.sender or step.lifeline)


def _step(step: Step, cast: Cast, style: Style) -> list[str]:
    lines = []
    if _is_arrow(step):
        lines.append(cast.message(step.sender, step.lifeline, step.text))
    elif step.kind == "silent":
        lines.append(cast.message(step.lifeline, step.lifeline, step.text or "completion", "reply"))
    values = [f"{name} = {value_text(value)}" for name, value in step.values]
    state = ", ".join(filter(None, [" + ".join(step.after), *values]))
    if state and step.lifeline:
        lines.append(style.note([cast.codes[step.lifeline]], f"now {state}"))
    return lines
