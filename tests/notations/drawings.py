"""Reads diagrams from strings, and puts what was read in a few words for tests to compare."""

from textwrap import dedent

from invcheck.model.document import Document
from invcheck.model.scenario import Divider, Fragment, Lifecycle, Mark, Message, Ref
from invcheck.model.source import Else, Prose
from invcheck.notations import markdown
from invcheck.notations.mermaid import reader as mermaid_reader
from invcheck.notations.plantuml import reader as plantuml_reader


def _read(reader, file, text):
    document = Document(file, text)
    reader.read(document)
    return document


def _trimmed(body):
    return dedent(body).strip("\n")


def plantuml(body, file="d.puml"):
    """The body starts on line 2."""
    return _read(plantuml_reader, file, f"@startuml\n{_trimmed(body)}\n@enduml\n")


def mermaid(text):
    return _read(mermaid_reader, "d.mmd", _trimmed(text))


def mermaid_states(body):
    return mermaid(f"stateDiagram-v2\n{_trimmed(body)}")


def mermaid_sequence(body):
    return mermaid(f"sequenceDiagram\n{_trimmed(body)}")


def page(text):
    return _read(markdown, "page.md", _trimmed(text))


def found(document):
    return [(finding.rule, finding.span.line) for finding in document.findings]


def machine_of(document):
    assert document.findings == []
    [machine] = document.machines
    return machine


def scenario_of(document):
    assert document.findings == []
    [scenario] = document.scenarios
    return scenario


def guard_of(guard):
    if isinstance(guard, Else):
        return "[else]"
    if isinstance(guard, Prose):
        return f'["{guard.text}"]'
    return f"[{guard.term}]" if guard else ""


def actions_of(actions):
    return [f"{type(action).__name__} {action[0]}" for action in actions]


def label_of(arrow):
    triggers = [t.name if t.kind == "event" else f"{t.kind}:{t.name}" for t in arrow.triggers]
    effect = arrow.actions and "/ " + "; ".join(actions_of(arrow.actions))
    return " ".join(filter(None, (" | ".join(triggers), guard_of(arrow.guard), effect)))


def arrows_of(machine):
    return [f"{t.source} > {''.join(t.targets)} {label_of(t)}".strip() for t in machine.transitions]


def story_of(document):
    return _told(scenario_of(document).body)


def _told(body):
    return [_statement(statement) for statement in body]


def _statement(statement):
    match statement:
        case Message(sender, receiver, name):
            return f"{sender}>{receiver} {name}".strip()
        case Fragment(operator, operands, _, turns, names):
            head = " ".join(map(str, filter(None, (operator, turns, *names))))
            return [head, *([guard_of(o.guard), *_told(o.body)] for o in operands)]
        case Mark(lifeline, names, _, explicit):
            return f"{lifeline} {'is' if explicit else 'may be'} {' > '.join(names)}"
        case Lifecycle(kind, lifeline):
            return f"{kind} {lifeline}"
        case Divider(text) | Ref(text):
            return f"{type(statement).__name__} {text}"
    formula = getattr(statement, "formula", None)
    return f"{type(statement).__name__} {statement[0]}" + (f": {formula.term}" if formula else "")
