"""The lines inside a state, and in notes on it. Most only describe it; some are behaviour."""

import re
from dataclasses import dataclass, field

from invcheck.model.actions import Action
from invcheck.model.source import Formula, InputError, Oversize, Span
from invcheck.notations.diagram.effects import ASSIGNMENT, CODE, possible_assignment, read_effect
from invcheck.notations.diagram.markup import BREAK, LINE_BREAK, bare_name, unnumbered
from invcheck.notations.diagram.notes import braced_formula, formula_or_words, warn_of_stray_formula
from invcheck.notations.diagram.sheet import Sheet
from invcheck.notations.diagram.transitions import Habits, read_transitions
from invcheck.notations.label import Label
from invcheck.notations.scanning import Text

_KEYWORD = re.compile(
    r"(?:on[ _]?|<<)?(?P<moment>entry|enter|exit|do)(?:(?:\s+action)?\s*+[/:]|>>)"
    r"|(?P<word>where|defer|on)\s|(?=\{)",
    re.IGNORECASE,
)
_NEXT_LINE = re.compile(rf"{LINE_BREAK.pattern}|;(?=\s*+(?i:entry|exit|do)\s*+/)")
_QUERY = r"(?:SELECT|UPDATE|DELETE|FROM|SET|(?:\w+ )?JOIN)\s|(?i:select\s.{1,500}\sfrom\s)"
_EVENT = r'(?:[\w.]++|"_*+")(?:\s*+\(_*+\))?'
_EVENTS = rf"{_EVENT}(?:\s*+,\s*+{_EVENT})*+"
_REACTION = rf"(?P<events>{_EVENTS})\s*+(?P<guard>\[_*+\])?\s*+(?:(?P<slash>/\s?)(?P<effect>.*))?"


@dataclass
class Behaviour:
    predicates: list[Formula] = field(default_factory=list)
    actions: dict[str, tuple[Action, ...]] = field(default_factory=dict)
    """Under `entry`, `exit` and `do`."""
    defers: list[str] = field(default_factory=list)
    reactions: list[tuple[Label, Span]] = field(default_factory=list)

    def read(self, text: Text, sheet: Sheet, *, in_note: bool = False) -> bool:
        """Add what the text says, and tell whether it was more than words."""
        read, above = False, ""
        for item in _items(text):
            if self._read_item(item, sheet, in_note, above):
                read, above = True, ""
            else:
                above = item.text
        return read

    def _read_item(self, item: Text, sheet: Sheet, in_note: bool, above: str) -> bool:
        """`above` is the line before, if that was only words."""
        keyword = _KEYWORD.match(item.text)
        word = keyword and (keyword["word"] or "").lower()
        if word == "where" and above and re.match(_QUERY, above):
            return False
        rest = item[keyword.end() :] if keyword else item
        if keyword and keyword["moment"]:
            self._add(keyword["moment"].lower().replace("enter", "entry"), read_effect(rest))
            return True
        if word in ("", "where"):
            formula = _where(rest, sheet, above) if word else braced_formula(item, sheet)
            self.predicates += [formula] if formula else []
            return bool(formula)
        if word == "defer" and re.fullmatch(_EVENTS, rest.masked()):
            self.defers += [bare_name(name.partition("(")[0].text) for name in rest.split(",")]
            return True
        if _is_reaction(rest, announced=word == "on" and item.text[0] == "o", in_note=in_note):
            self._react(rest)
            return True
        warn_of_stray_formula(item, sheet)
        self._add("entry", possible_assignment(item, in_words=not in_note))
        if not in_note and ASSIGNMENT.search(item.text):
            hint = "start the line with `entry /`, `exit /` or `event /`"
            sheet.warn(item.span, "nothing says when this action runs, so it is left out", hint)
        return False

    def _add(self, moment: str, actions: tuple[Action, ...]) -> None:
        self.actions[moment] = (*self.actions.get(moment, ()), *actions)

    def _react(self, text: Text) -> None:
        deferred = re.search(r"/\s*+defer$", text.text, re.IGNORECASE)
        for label, _ in read_transitions(text, Habits(mealy=True)):
            if deferred:
                self.defers += [trigger.name for trigger in label.triggers]
            elif label.triggers:
                self.reactions.append((label, text.span))


def _where(text: Text, sheet: Sheet, above: str) -> Formula | None:
    """Below other words, `where n = the number of tries` may only go on with them."""
    try:
        return formula_or_words(text)
    except InputError as error:
        if not above or isinstance(error, Oversize):
            raise
        sheet.warn(error.span, f"this `where` is taken for words: {error.message}")
        return None


def _items(text: Text) -> list[Text]:
    """The lines of the text. Those that go on with a list of actions are joined to it."""
    items: list[list[Text]] = []
    for line in map(unnumbered, text.cut(_NEXT_LINE)):
        if items and "/" in items[-1][0].text and not _starts_item(line):
            unfinished = items[-1][-1].text.endswith(("/", ",", ";", "=", "+", ":"))
            if unfinished or line.text.isidentifier() or CODE.search(line.masked()):
                items[-1].append(line)
                continue
        items.append([line])
    return [Text(BREAK.join(line.text for line in item), item[0].start) for item in items]


def _starts_item(line: Text) -> bool:
    return bool(_KEYWORD.match(line.text)) or _is_reaction(line, announced=False, in_note=False)


def _is_reaction(text: Text, *, announced: bool, in_note: bool) -> bool:
    """Tell `tick / count++` from `reading / writing the disk`."""
    if not announced and "/" not in text.text:
        return False
    mask = text.masked()
    shape = re.fullmatch(_REACTION, mask, re.DOTALL)
    if not shape:
        head, slash, effect = mask.partition(" / ")
        return bool(slash and not re.search(r"[=:]", head) and CODE.search(effect))
    effect = (shape["effect"] or "").strip()
    if shape["guard"] or CODE.search(effect) or effect.lower() == "defer":
        return True
    spaced = not effect or shape["slash"] != "/"
    return spaced and not in_note and (announced or bool(re.fullmatch(rf"(?:{_EVENTS})?", effect)))
