"""What a note says about the lifeline or state that it is on."""

import re
from collections.abc import Iterator, Sequence

from invcheck.model.scenario import Given, Invariant, Mark, Statement
from invcheck.model.source import Formula, InputError, Oversize, Span
from invcheck.model.tentative import Aside, Claim, SharedMark
from invcheck.notations.diagram.markup import LINE_BREAK, bare_name, unbroken
from invcheck.notations.diagram.sheet import Sheet
from invcheck.notations.scanning import Text, read_formula

_OPERATOR = re.compile(r"[<>≤≥≠∧∨¬∀∃]|[=!]=|&&|\|\||^(?:forall|exists)\b")
_GIVEN = re.compile(r"given\s", re.IGNORECASE)
_CLAIMED = re.compile(
    r"(?:state\s+)?(?:(?:invariant|assert(?:ion)?)(?:\s*+:|(?=[\s{(]))|inv\s*+(?::|(?=\{)))"
    r"|(?:<<|«)\s*+(?:state\s*+)?invariant\s*+(?:>>|»)",
    re.I,
)
_BRACED = re.compile(r"(?<![$#{])\{([^{}]++)\}")
_STATE_IS = re.compile(r"(?:(?:current|new)\s+)?(state|status)\s*+(?::=|==?|:)\s*+(?=\S)", re.I)
_ARROW = re.compile(r"(?<!-)-++>|=>|[→⇒⟶]")
_BECOMES = re.compile(rf"(?i:(?:current |new )?(?:state|status)\s*+:?\s*+)?(?:{_ARROW.pattern})")
_LEAD_IN = ("State", "Status", "From", "Transition", "Transitions", "Goes", "Moves", "Now", "Then")
_NOW_IN = re.compile(
    r"^(?:(?:is )?(?:now )?in (?:the )?state|(?:the )?state is(?: now)?):? (?=\S)", re.I
)
_REMARK = re.compile(r"\([^()]*\)")
_LONGEST_NAME = 80


def braced_formula(text: Text, sheet: Sheet) -> Formula | None:
    """The formula in a text that starts with a brace, unless that is plainly data."""
    end = text.closing(0)
    inner = unbroken(text[1:end])
    mask = inner.masked()
    keyed = re.match(r"""(?:"_*+"|'[^']*+'|[\w-]++)\s*+:(?!=)""", mask)
    listed = re.search(r'[,:{]|\.\.\.|^"_*+"$|^<[^<>]*+>$', mask) and not _has_operator(mask)
    if keyed or listed or not re.search(r"\w", mask):
        return None
    if end != len(text.text) - 1:
        if _has_operator(mask):
            _warn_unchecked(text, sheet)
        return None
    formula = formula_or_words(inner)
    if not formula:
        hint = "to have it proved, write a formula such as `{x > 30}`"
        sheet.warn(text.span, "the words in these braces are no formula", hint)
    return formula


def formula_or_words(text: Text) -> Formula | None:
    """Read a formula. A failure is an error only if an operator shows that one was meant."""
    try:
        return read_formula(unbroken(text))
    except InputError as error:
        if isinstance(error, Oversize) or _has_operator(text.text) or "=" in text.text:
            raise
        return None


def warn_of_stray_formula(line: Text, sheet: Sheet) -> None:
    """For a line that is otherwise taken for words."""
    braced = (line.group(found, 1) for found in _BRACED.finditer(line.text))
    if (_CLAIMED.match(line.text) and _has_operator(line.text)) or any(
        _has_operator(inner.masked()) and _parsed(inner) for inner in braced
    ):
        _warn_unchecked(line, sheet)


def read_note(lifeline: str, text: Text, span: Span, sheet: Sheet) -> Iterator[Statement]:
    """A note on one lifeline."""
    lines = text.cut(LINE_BREAK)
    for line in lines:
        if line.text.startswith("{"):
            meant = len(lines) == 1 or _has_operator(line[1:].masked())
            if meant and (formula := braced_formula(line, sheet)):
                yield Invariant(lifeline, formula, span)
            elif not meant and line.text.endswith("}") and (formula := _parsed(line[1:-1])):
                yield Aside(lifeline, formula, span)
        elif _GIVEN.match(line.text):
            yield from _given(lifeline, line, span)
        elif formula := _claimed(line):
            yield Claim(lifeline, formula, span)
        else:
            warn_of_stray_formula(line, sheet)
            yield from _marks(lifeline, line.text, span, alone=len(lines) == 1)


def read_wide_note(
    lifelines: Sequence[str], text: Text, span: Span, sheet: Sheet
) -> Iterator[Statement]:
    """A note across lifelines. A formula in it must say whose each variable is."""
    given = _GIVEN.match(text.text)
    inner = text[given.end() :] if given else text[1:-1]
    if not (given or text.text.startswith("{")):
        for line in text.cut(LINE_BREAK):
            if formula := _claimed(line):
                yield Claim("", formula, span)
            else:
                warn_of_stray_formula(line, sheet)
                stated = (
                    mark for mark in _marks("", line.text, span, alone=False) if mark.explicit
                )
                yield from (
                    SharedMark(on, mark.names, span) for mark in stated for on in lifelines if on
                )
        return
    if not re.search(r"[=<>≤≥≠]|\w\.\w", inner.text):
        return
    formula = _parsed(inner)
    if formula and any("." in variable.name for variable in formula.term.variables):
        yield (Given if given else Invariant)("", formula, span)
    elif formula or (not given and _has_operator(inner.masked())):
        hint = "put the note over one lifeline, or write each variable as `lifeline.x`"
        sheet.warn(span, "this formula is on no one lifeline, so it is not checked", hint)


def _parsed(text: Text) -> Formula | None:
    try:
        return read_formula(unbroken(text))
    except Oversize:
        raise
    except InputError:
        return None


def _claimed(line: Text) -> Formula | None:
    """The formula in `invariant: x > 3` or `assert {x > 3}`."""
    keyword = _CLAIMED.match(line.text)
    if not keyword:
        return None
    rest = line[keyword.end() :]
    return _parsed(rest[1:-1] if rest.text.startswith("{") and rest.text.endswith("}") else rest)


def _warn_unchecked(text: Text, sheet: Sheet) -> None:
    hint = "a formula is all in braces, on a line of its own"
    sheet.warn(text.span, "this looks like a formula, but is not checked", hint)


def _has_operator(words: str) -> bool:
    """The signs around `<placeholder>` and in `List<Item>` are none."""
    return bool(_OPERATOR.search(re.sub(r"<\w[\w ,.-]*+(?<! )>", "", words)))


def _given(lifeline: str, line: Text, span: Span) -> Iterator[Statement]:
    """With a capital, `Given` may just start a sentence."""
    condition = line[len("given") :]
    sentence = line.text.startswith("Given")
    if sentence and condition.text.isidentifier():
        yield Mark(lifeline, (condition.text,), span)
        return
    try:
        if formula := formula_or_words(condition):
            yield Given(lifeline, formula, span)
    except InputError as error:
        if isinstance(error, Oversize) or not sentence:
            raise


def _marks(lifeline: str, line: str, span: Span, *, alone: bool) -> Iterator[Mark]:
    stated = _STATE_IS.match(line)
    words = line[stated.end() :] if stated else line
    if becomes := (alone or line[:1].isalpha()) and _BECOMES.match(line):
        words = line[becomes.end() :]
    if _ARROW.search(words):
        for clause in re.split(r"[,;]|\.\s|\s(?:and|or|then)\s", words):
            if chain := _chain(_ARROW.split(clause)):
                yield Mark(lifeline, chain, span)
    elif becomes:
        if name := " ".join(_name_from(_words_in(words))):
            yield Mark(lifeline, (name,), span)
    elif stated:
        name = bare_name(re.split(r"[,;(]|\s[-–—]\s", words)[0].rstrip(". "))
        unsure = re.search(r"[|/]|\sor\s", name) or re.match(r"[a-z][\w.]*+\(", words)
        if name:
            yield Mark(lifeline, (name,), span, stated[1].lower() == "state" and not unsure)
    elif alone and len(words) <= _LONGEST_NAME and (name := bare_name(words.strip("[]"))):
        yield Mark(lifeline, (_NOW_IN.sub("", name),), span)


def _chain(parts: list[str]) -> tuple[str, ...]:
    """The names in `it goes from A -> B -> C at once`."""
    words = list(map(_words_in, parts))
    if len(parts) < 2 or not all(words):
        return ()
    first = _words_in(_REMARK.sub("", parts[0]).split(":")[-1])
    names = [_name_from(first[::-1] or words[0][::-1])[::-1], *words[1:-1], _name_from(words[-1])]
    return tuple(" ".join(name) for name in names)


def _words_in(text: str) -> list[str]:
    return re.findall(r"\w[\w.-]*(?<![.-])", _REMARK.sub("", text))


def _name_from(words: list[str]) -> list[str]:
    """The first word, with those after it if it is a name such as `Not Ready`."""
    length = 1
    while length < len(words) and all(map(_is_capitalised, words[length - 1 : length + 1])):
        length += 1
    return words[:length]


def _is_capitalised(word: str) -> bool:
    return word.istitle() and word.isalpha() and word not in _LEAD_IN
