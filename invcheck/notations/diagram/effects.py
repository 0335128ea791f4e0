"""The actions of a diagram's label, which may be code, words or both."""

import re

from invcheck.model.actions import Action, Assign, Call, Forget, Raise, Send
from invcheck.model.names import is_unspaced
from invcheck.model.tentative import MayAssign
from invcheck.notations.diagram.markup import bare_name, one_line, unbroken
from invcheck.notations.label import only_reads, read_action
from invcheck.notations.scanning import Text

CODE = re.compile(r"\w\(|[\w\]]\s*+(?:[-+*/:]?=(?!=)|\+\+|--)|\+\+\w|^\^|^(?:send|raise)\s+\S+$")
"""What only an action would hold: a call, an assignment or a send."""

ASSIGNMENT = re.compile(r":=|[-+]=|\w\+\+(?<!\b[cC]\+\+)")
"""An assignment that cannot be mistaken for words."""

_BETWEEN = re.compile(r"[;,·\v\n]")
_OPERATORS = (*"=+-*/%&|<>?:.", " and", " or")
_WRITTEN = (
    r"(?<!\w)([^\W\d]\w*+)'?\s*+(?:\[[^\[\]]*+\]\s*+)*+(?:(?:[-+*/%:|&^]|<<|>>)?=(?!=)|\+\+|[←≔]"
    r"|--(?![->]|(?<=\s--)\s++\w))"
    r"|(?:\+\+|--)([^\W\d]\w*)"
)
_STEPS = "inc|dec|incr|decr|increments?|decrements?|increases?|decreases?|resets?|clears?|toggles?"
_ASSIGNED = rf"{_WRITTEN}|(?<!\w)([^\W\d]\w*+)\s*+<-\s"
_CHANGED = (
    rf"\b(?i:(?:{_STEPS}|sets?)\s++(?:the\s++)?|(?:{_STEPS})\()([^\W\d]\w*+)"
    rf"|\b([^\W\d]\w*+)\.(?:{_STEPS})\("
    r"|\b([^\W\d]\w*+) (?:is|gets) (?:(?:re)?set|cleared|toggled|(?:in|de)cre(?:ment|as)ed)\b"
)


def possible_assignment(text: Text, *, in_words: bool = True) -> tuple[Action, ...]:
    """For text that is kept as words: a description, a trigger or a method's name.

    Verbs count only `in_words`: a trigger called `reset count` changes nothing by itself.
    """
    names = _names_in(text, f"{_ASSIGNED}|{_CHANGED}" if in_words else _ASSIGNED)
    return (MayAssign(names, text.span),) if names else ()


def read_effect(text: Text) -> tuple[Action, ...]:
    if text.text.startswith("{") and text.closing(0) == len(text.text) - 1:
        text = text[1:-1]
    actions: list[Action] = []
    for part in map(unbroken, _statements(text)):
        action = _action(part)
        actions += (action, *_side_effect(action, part))
    return tuple(actions)


def _side_effect(action: Action, text: Text) -> tuple[Action, ...]:
    """An action in words may change any variable that it names, unless its verb only reads."""
    if isinstance(action, Assign) and is_unspaced(action.variable):
        return (MayAssign(tuple(re.findall(r"(?a)[^\W\d]\w*", action.variable)), text.span),)
    if not isinstance(action, Call):
        return ()
    is_code = all(map(str.isidentifier, action.name.split("."))) and not is_unspaced(action.name)
    if is_code or only_reads(action.name):
        return possible_assignment(text)
    named = _names_in(Text(action.name, text.start), r"(?<!\w)(?!a \w\w\w)([^\W\d]\w*+)")
    return (MayAssign(named, text.span), *possible_assignment(text))


def _statements(text: Text) -> list[Text]:
    if not _BETWEEN.search(text.text):
        return [text] if text else []
    mask = text.masked()
    marks = _BETWEEN.finditer(mask)
    return text.around(mark.span() for mark in marks if not _wraps(mask, mark.start()))


def _wraps(mask: str, at: int) -> bool:
    """A line break next to an operator only wraps the line."""
    before, after = mask[max(at - 40, 0) : at].rstrip(), mask[at : at + 40].lstrip()
    unfinished = before.endswith(_OPERATORS) and not before.endswith(("++", "--"))
    continued = after.startswith(_OPERATORS) and not after.startswith(("++", "--"))
    return mask[at].isspace() and (unfinished or continued)


def _action(text: Text) -> Action:
    action = read_action(text, lenient=True)
    if isinstance(action, Send | Raise) and " " in action.name and '"' not in text.text:
        # A real send would oblige the machine to model everything that its lifeline sends.
        action = Call(one_line(text.text), (), text.span)
    if isinstance(action, Call | Send | Raise):
        action = action._replace(name=bare_name(action.name))
    if isinstance(action, Forget) or (isinstance(action, Call) and not action.name.isidentifier()):
        return Forget(written, text.span) if (written := _names_in(text, _WRITTEN)) else action
    return action


def _names_in(text: Text, pattern: str) -> tuple[str, ...]:
    code = re.sub(r'"[^"]*"', "", text.text)
    return tuple(dict.fromkeys("".join(groups) for groups in re.findall(pattern, code)))
