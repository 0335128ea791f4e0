"""A transition's label as people write it, which is rarely `trigger [guard] / action`.

Where a label can be read in two ways, the reading that asks less of a scenario wins: words become
one trigger's name, and not an action that somebody would have to draw.
"""

import re
from collections.abc import Sequence
from typing import NamedTuple

from invcheck.model.machine import Trigger
from invcheck.model.names import loose, words
from invcheck.model.source import Formula, Guard, Prose
from invcheck.notations.diagram.effects import ASSIGNMENT, CODE, possible_assignment, read_effect
from invcheck.notations.diagram.markup import (
    BREAK,
    LINE_BREAK,
    bare_name,
    one_line,
    unbroken,
    unnumbered,
)
from invcheck.notations.label import Label, guard_or_words, read_guard, read_trigger
from invcheck.notations.scanning import Text

_COMPARISON = re.compile(r"[=!<>]=|[≤≥≠]|[\w)\]]\s*+[<>]\s*+-?\w|&&|\|\|")
_MEASURED = re.compile(r"[^\s=<>]\s*+(?:[=!<>]=(?![=>])|[≤≥≠]|(?<!-)[<>]\s*+[-+$€£]?\d++(?!>))")
"""A comparison even among words: `temp > 45°C`, but not `File > Save`."""

_DURATION = re.compile(
    r"(?<![\w.])\d++(?:\.\d++)?[ -]?"
    r"(?:[mµμun]?s|m?secs?|(?:milli)?seconds?|m|mins?|minutes?|h|hrs?|hours?|d|days?|weeks?)\b",
    re.IGNORECASE,
)
_TIME_PASSES = re.compile(
    r"^(?!(?:re)?(?:set|start) ).*"
    r"\b(?:time[ds]? ?out|elapse[ds]?|expire[ds]?|after|later|passe[ds]|every|idle|inactivity)\b"
)
_COUNTED = r"(?i)\b(?:attempt|tr[yi]|retr|fail|error|times\b|wrong|invalid|miss)"
_NAMED_DELAY = r"(?i)after (?:[\w-]++ ){0,2}?(time ?out|delay|back-?off|interval|period)"
_RECEIPT = re.compile(r"((?i:rcv|recv|receive))\s*+\(\s*+([A-Z][A-Z\d_+]++)\s*+\)")

_BRACKETS = re.compile(r"\[_*+\]")
_ALTERNATIVES = re.compile(r",|\s(?:or|OR|/)\s|\|+")
_SLASH = re.compile("/")
_BULLET = re.compile(r"[\v\n] *+[*•]\s")
_CONDITION = re.compile(r"(?i:if\b|when\s+(?!\()|(?=(?:else|otherwise)$))")
_BEFORE_EFFECT = re.compile(r"(\w[\w ]*+(?:\([\w, ]*+\))?) *+(?:[\v\n]|:\s|(?=\{))")
_UPDATE = re.compile(r"\{?\s*+(\w++)\s*+=\s*+\1\s*+[-+*]")
_ASIDE = re.compile(r"(?!(?i:when|after)\s*+\()[^()\[\]]++\((_++)\)")
_GUARD_LEAD = re.compile(r"(?:guard|cond(?:ition)?)\s*+:|(?:only\s++)?(?:if|when)\b", re.IGNORECASE)
_OPERATORS = (
    (r"\bis not(?= -?\d)|!==", "!="),
    (r"\b(?:is|equals)(?= -?\d)|===", "=="),
    (r"\bAND\b", "and"),
    (r"\bOR\b", "or"),
    (r"\bNOT\b", "not"),
)
_SIMPLE = re.compile(r"[\w.:'\"-]++(?:\s*+\(_*+\))?")
_PATH = r"://|(?:^|\s)/[\w{:.-][^\s/()=]*+/|\b(?:GET|PUT|POST|PATCH|DELETE|HEAD|OPTIONS)\s+/\S"
_CODE_NAME = r"(?=\w*?(?:_|[a-z][A-Z]))\w++|[\w:.]++\(_*\)"


class Reading(NamedTuple):
    """A `remark` is what the label says besides, such as `(policy is Retain)`."""

    label: Label
    remark: str = ""


class Habits(NamedTuple):
    """What a machine's other labels tell about a slash.

    In a `mealy` one most labels have it, so even `coin/unlock` has an action. Elsewhere a slash
    before one of the `events`, which are labels in their own right, means "or".
    """

    mealy: bool = False
    events: frozenset[str] = frozenset()


def habits_of(labels: Sequence[Text]) -> Habits:
    slashed = [label for label in labels if "/" in label.text and "/" in label.masked()]
    if not slashed:
        return Habits()
    if len(slashed) > max(1, sum(map(bool, labels)) / 2):
        return Habits(mealy=True)
    return Habits(events=frozenset(loose(label.text) for label in labels))


def read_transitions(text: Text, habits: Habits) -> list[Reading]:
    """Several transitions may share an arrow, with one whole label on each line."""
    lines = text.cut(LINE_BREAK) if text.text.count("/") > 1 else []
    if len(lines) < 2 or not all(" / " in line.masked() and _starts_label(line) for line in lines):
        lines = [text]
    return [_read(unnumbered(line), habits) for line in lines]


def _starts_label(line: Text) -> bool:
    return "=" not in line.masked().partition("/")[0]


def _read(text: Text, habits: Habits) -> Reading:
    if text.text.isidentifier() and not _CONDITION.match(text.text):
        return Reading(Label((Trigger("event", text.text),)))
    head, effect = _around_effect(text, habits)
    head, guards, after = _around_guards(head)
    if not effect and CODE.search(after.masked()):
        effect = after
    effect, late_guards = _without_late_guards(effect)
    guards += late_guards
    if not guards:
        head, guards = _without_condition(head)
    if not effect:
        head, effect = _without_assignment(head)
    triggers, remark = _triggers(head)
    actions = (*possible_assignment(head, in_words=False), *read_effect(effect))
    return Reading(Label(triggers, _guard(guards), actions), remark)


def _around_effect(text: Text, habits: Habits) -> tuple[Text, Text]:
    """The effect follows a slash, or is a list with bullets below the trigger."""
    slash = _action_slash(text, habits)
    if slash is not None:
        return text[:slash], text[slash + 1 :]
    head, *listed = text.cut(_BULLET) or [text]
    if not listed or head.text.startswith(("*", "•")) or head.text.endswith(":"):
        return text, text[:0]
    return head, Text(BREAK.join(item.text for item in listed), listed[0].start)


def _action_slash(text: Text, habits: Habits) -> int | None:
    """Where the actions begin, if any slash in the text means that."""
    if "/" not in text.text:
        return None
    mask = text.masked()
    slashes = [slash.start() for slash in _SLASH.finditer(mask)]
    if not slashes:
        return None
    guarded = re.search(r"\]\s*+/", mask)
    if guarded and not re.search(r"=| / ", mask[: guarded.start()]):
        return guarded.end() - 1
    spaced = [at for at in slashes if mask[at + 1 : at + 2].isspace() or at == len(mask) - 1]
    if re.search(_PATH, mask[: spaced[0] if spaced else None]):
        return spaced[0] if spaced else None
    first = slashes[0]
    if first == 0 or ":=" in mask[first:] or "=" in mask[first:].replace("==", ""):
        return first if not spaced or CODE.search(mask[first + 1 : spaced[0]]) else spaced[0]
    parts = text.cut(_SLASH)
    coded = CODE.search(text[first + 1 :].masked())
    if len(parts) > 2 and len(spaced) != 1 and (_all_simple(parts) or not coded):
        return None
    if len(parts) == 2:
        one, other = (loose(part.text) for part in parts)
        known = other != one and other in habits.events
        if (_all_simple(parts) and _akin(*parts)) or (known and not coded):
            return None
    if spaced:
        return spaced[0]
    return first if habits.mealy or coded or mask[first - 1].isspace() else None


def _akin(first: Text, second: Text) -> bool:
    """Whether two names are a pair of events, such as `Start()` and `Restart()`."""
    names = first.text, second.text
    if not (all(name.endswith("()") for name in names) or all(map(str.isupper, names))):
        return False
    shorter, longer = sorted(map(loose, names), key=len)
    handlers = all(re.match(r"[oO]n[_A-Z]", name) for name in names)
    return handlers or (shorter != longer and longer.endswith(shorter))


def _all_simple(parts: list[Text]) -> bool:
    return all(_SIMPLE.fullmatch(part.masked()) for part in parts)


def _around_guards(head: Text) -> tuple[Text, list[Text], Text]:
    """The triggers, the guards, and what follows those. `[IPC] go` has a tag, not a guard."""
    places = [m.span() for m in _BRACKETS.finditer(head.masked())] if "[" in head.text else []
    if not places:
        return head, [], head[:0]
    guards = [head[start + 1 : end - 1] for start, end in places]
    before, after = head[: places[0][0]], head[places[-1][1] :]
    if before or not after or re.search(r"^\(|=|\+\+", after.masked()):
        return before, guards, after
    return after, [guard for guard in guards if not re.fullmatch("[A-Z0-9]+", guard.text)], before


def _without_assignment(head: Text) -> tuple[Text, Text]:
    """An effect with no slash before it: `tick {n++}`, `tick: n++`, or on a line of its own."""
    if gap := _BEFORE_EFFECT.match(head.text):
        effect = head[gap.end() :]
        if ASSIGNMENT.search(effect.text) or _UPDATE.match(effect.text):
            return head.group(gap, 1), effect
    return head, head[:0]


def _without_late_guards(effect: Text) -> tuple[Text, list[Text]]:
    """`event / action [guard]`, but not `x := slot[i]`."""
    mask = effect.masked() if "[" in effect.text else ""
    if first := _BRACKETS.match(mask):
        return effect[first.end() :], [effect[1 : first.end() - 1]]
    places: list[tuple[int, int]] = []
    end = len(mask)
    for start, stop in reversed([found.span() for found in _BRACKETS.finditer(mask)]):
        if mask[stop:end].strip() or not re.search(
            r"\)$|[^=\s]\s++$", mask[max(start - 40, 0) : start]
        ):
            break
        places.append((start, stop))
        end = start
    guards = [effect[start + 1 : stop - 1] for start, stop in reversed(places)]
    return effect[:end] if places else effect, guards


def _without_condition(head: Text) -> tuple[Text, list[Text]]:
    """A guard that has no brackets: `if it rains`, `n > 3`, `retry if n < 3`."""
    if keyword := _CONDITION.match(head.text):
        if condition := head[keyword.end() :]:
            return head[:0], [condition]
    elif _COMPARISON.search(mask := head.masked()) or _MEASURED.search(mask):
        keyword = re.search(r"\s(?:if|when)\s", mask)
        start, end = keyword.span() if keyword else (0, 0)
        only_names = not re.search(r"[=<>≤≥≠&]", mask)
        is_formula = not only_names and isinstance(guard_or_words(head[end:]), Formula)
        choices = [head[end:]] if keyword else head.cut(_ALTERNATIVES)
        if is_formula or all(_MEASURED.search(choice.masked()) for choice in choices):
            return head[:start], [head[end:]]
    elif aside := _ASIDE.fullmatch(mask):
        condition = head.group(aside, 1)
        if _COMPARISON.search(condition.masked()) and _as_formula(condition):
            return head[: aside.start(1) - 1], [condition]
    return head, []


def _guard(parts: list[Text]) -> Guard:
    parts = [unbroken(part) for part in parts if part]
    if len(parts) > 1:
        joined = " and ".join(f"({part.text})" for part in parts)
        guard = guard_or_words(Text(joined, parts[0].start))
        prose = ", ".join(one_line(part.text) for part in parts)
        return guard if isinstance(guard, Formula) else Prose(prose, parts[0].span)
    if parts and parts[0].text.lower() == "otherwise":
        return read_guard(Text("else", parts[0].start))
    return (_as_formula(parts[0]) or guard_or_words(parts[0])) if parts else None


def _as_formula(text: Text) -> Formula | None:
    """Also `guard: n > 5`, `if n is 5`, `n > 5?` and `n === 5`."""
    guard = guard_or_words(text)
    if isinstance(guard, Prose) and '"' not in text.text:
        lead = _GUARD_LEAD.match(text.text)
        text = text[lead.end() if lead else 0 :]
        spelt = text.text.removesuffix("?")
        for pattern, operator in _OPERATORS:
            spelt = re.sub(pattern, operator, spelt)
        if _COMPARISON.search(spelt):
            guard = guard_or_words(Text(spelt, text.start))
    return guard if isinstance(guard, Formula) else None


def _triggers(head: Text) -> tuple[tuple[Trigger, ...], str]:
    """Words with a comma or an `or` in them may be one event or several, so both are kept."""
    parts = [*_events_in(part) for part in head.cut(_ALTERNATIVES)]
    in_words = len(parts) > 1 and not _all_simple(parts)
    triggers = [_trigger(part) for part in ([head, *parts] if in_words else parts)]
    triggers += [*_timer_in(part) for part in parts]
    constants = re.search(r"\s\(|\((?!\s*+(?:[a-z_]\w*+\s*+[,:)]|\)))", head.text)
    remark = one_line(head.text) if in_words or constants else ""
    return tuple(dict.fromkeys(triggers)), remark


def _events_in(part: Text) -> list[Text]:
    """`ACK/NACK`, or names from code on lines of their own."""
    if "/" in part.text and not re.search(_PATH, part.text):
        choices = part.cut(_SLASH)
        if _all_simple(choices) and all(len(choice.text) > 1 for choice in choices):
            return choices
    lines = part.cut(LINE_BREAK)
    if len(lines) > 1 and all(re.fullmatch(_CODE_NAME, line.masked()) for line in lines):
        return lines
    return [part]


def _timer_in(text: Text) -> list[Trigger]:
    """`5s timeout` is a timer besides being a trigger, so a scenario may draw it or not."""
    delay = _DURATION.search(text.text) or re.fullmatch(_NAMED_DELAY, text.text)
    if not delay or text.text.startswith('"') or _trigger(text).kind != "event":
        return []
    passes = delay[0] == text.text or _TIME_PASSES.match(" ".join(words(text.text)))
    return [Trigger("after", delay[delay.lastindex or 0])] if passes else []


def _trigger(text: Text) -> Trigger:
    text = unbroken(text)
    if not re.search(r"\w", text.text) or _MEASURED.search(text.masked()):
        return Trigger("optional", text.text)
    if receipt := _RECEIPT.fullmatch(text.text):
        return Trigger("event", " ".join(receipt.groups()))
    delay = re.fullmatch(r"(?i:after)\s+(\d.*)", text.text)
    if delay and (_DURATION.match(delay[1]) or not re.search(_COUNTED, delay[1])):
        return Trigger("after", one_line(delay[1]))
    trigger = read_trigger(text, lenient=True)
    if trigger.kind != "event":
        return trigger
    parameters = trigger.parameters if any(trigger.parameters) else ()
    return trigger._replace(name=bare_name(trigger.name) or text.text, parameters=parameters)
