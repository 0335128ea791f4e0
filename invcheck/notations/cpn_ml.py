"""Inscriptions in CPN ML, the Standard ML of CPN Tools."""

import re
import unicodedata
from collections.abc import Hashable, Iterable

from invcheck.model.net import Applied, Compared, Inscription, Listed, Tupled, colour_of
from logic.terms import App, Const, Var

FUNCTIONS = (
    "fun forget (dead: REF, gone, x) = if x = dead then gone else x;",
    "fun forgetArg (dead, gone) (R x) = R (forget (dead, gone, x))\n  | forgetArg _ other = other;",
    "fun forgetAll (dead, gone, messages: MSGS) =\n  List.map (fn (x, event, values) =>\n"
    "    (forget (dead, gone, x), event, List.map (forgetArg (dead, gone)) values)) messages;",
    "fun release (every: IDS, unused, dead) =\n"
    "  List.filter (fn x => x = dead orelse List.exists (fn y => y = x) unused) every;",
)

_INFIX = {"and": "andalso", "or": "orelse", "iff": "=", "==": "=", "!=": "<>"}
_FORMS = {
    "not": "(not {0})",
    "neg": "(~ {0})",
    "abs": "(abs {0})",
    "implies": "((not {0}) orelse {1})",
    "if": "(if {0} then {1} else {2})",
    "min": "(Int.min ({0}, {1}))",
    "max": "(Int.max ({0}, {1}))",
    # ML rounds down, where our remainder is never negative.
    "mod": "({0} mod (abs {1}))",
    "div": "(({0} - ({0} mod (abs {1}))) div {1})",
}


class Identifiers:
    """An ML identifier for each thing, as near to its name as can be, and never the same twice."""

    def __init__(self) -> None:
        self._given: dict[Hashable, str] = {}
        self._last: dict[str, int] = {}

    def of(self, thing: Hashable, name: str) -> str:
        if thing not in self._given:
            plain = unicodedata.normalize("NFKD", name).encode("ascii", "ignore").decode()
            stem = "_".join(re.findall("[A-Za-z0-9]+", plain))
            stem = identifier = stem if stem[:1].isalpha() else f"x{stem}"
            while identifier in self._last:
                self._last[stem] += 1
                identifier = f"{stem}_{self._last[stem]}"
            self._last[identifier] = 1
            self._given[thing] = identifier
        return self._given[thing]


class Printer:
    """`variables` gives the colour set of each variable that has been printed."""

    def __init__(self) -> None:
        self.variables: dict[str, str] = {}
        self._names = Identifiers()

    def colour(self, name: str) -> str:
        return self._names.of(name, name)

    def token(self, inscription: Inscription) -> str:
        """The multiset that holds it once."""
        text = self.text(inscription)
        bare = isinstance(inscription, Applied) or text.startswith("~")
        return f"1`({text})" if bare else f"1`{text}"

    def text(self, inscription: Inscription) -> str:
        match inscription:
            case Tupled(parts):
                return f"({self._each(parts)})"
            case Listed(items, None):
                return f"[{self._each(items)}]"
            case Listed(items, rest) if rest is not None:
                return f"({' :: '.join(map(self.text, (*items, rest)))})"
            case Applied("joined", (first, second)):
                return f"({self.text(first)} ^^ {self.text(second)})"
            case Applied(function, args):
                return f"{function}({self._each(args)})"
            case Compared(left, op, right):
                return f"({self.text(left)} {op} {self.text(right)})"
            case Var(name, sort):
                colour = colour_of(sort)
                identifier = self._names.of((name, colour), name)
                self.variables[identifier] = colour
                return identifier
            case Const(value):
                return _constant(value)
            case App(op, args) if op in ("min", "max") and len(args) != 2:
                others = App(op, args[1:])
                return self.text(App(op, (args[0], others)) if others.args else args[0])
            case App(op, args) if op in _FORMS:
                return _FORMS[op].format(*map(self.text, args))
            case App(op, args):
                return f"({f' {_INFIX.get(op, op)} '.join(map(self.text, args))})"
        raise ValueError(f"CPN ML has nothing for {inscription}")

    def _each(self, parts: Iterable[Inscription]) -> str:
        return ", ".join(map(self.text, parts))


def _constant(value: object) -> str:
    if isinstance(value, bool):
        return str(value).lower()
    if not isinstance(value, str):
        return str(value).replace("-", "~")
    plain = (chr(b) if 32 <= b < 127 and b not in b'"\\' else f"\\{b:03}" for b in value.encode())
    return f'"{"".join(plain)}"'
