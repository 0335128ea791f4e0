"""PlantUML's preprocessor: variables, macros, conditions, loops and local includes.

A line that comes from a procedure or from another file takes the place of the line that asked for
it, so that every finding points into the diagram itself.
"""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

from invcheck.model.findings import Finding, finding
from invcheck.model.source import InputError, Span
from invcheck.notations.plantuml.directives import MOST_DEPTH, Step, program_of
from invcheck.notations.plantuml.expressions import (
    BUILT_IN,
    Unevaluated,
    Value,
    arguments_at,
    built_in,
    evaluate,
    member,
    text_of,
)
from invcheck.notations.plantuml.includes import included_lines, located
from invcheck.notations.scanning import Text
from logic.limits import make_room

MOST_STEPS = 200_000

_CHARACTERS_A_STEP = 50
_WORD = re.compile(r"\\[nlrt]|[%$]?\w++")
_SIGNATURE = re.compile(r"(\$?\w++)(\s*+\()?")
_ASSIGNMENT = re.compile(r"\s*+(\$?\w++)\s*+(\??)=(?!=)(.*)")
_NO_EFFECT = (
    "theme",
    "pragma",
    "log",
    "assert",
    "dump_memory",
    "startsub",
    "endsub",
    "option",
    "assume",
    "assume_transparent",
)
_FUNCTIONS = {
    *(*BUILT_IN, "%variable_exists", "%function_exists", "%get_variable_value"),
    *("%set_variable_value", "%invoke_procedure", "%call_user_func"),
}
"""In a diagram's own lines, any other word with a `%` is only text."""


class _Macro(NamedTuple):
    """`parameters` holds each one's default, or nothing."""

    step: Step
    parameters: dict[str, str]
    body: list[Step]


class _Return(Exception):
    """Carries the value of a `!return`."""


def preprocessed(lines: list[Text], warnings: list[Finding], included: set[str]) -> list[Text]:
    """The lines that result. The files that were opened for them are added to `included`."""
    make_room(20 * MOST_DEPTH)
    preprocessor = _Preprocessor(lines[0].span, warnings)
    preprocessor.run(program_of(lines))
    included.update(path.as_posix() for path, _ in preprocessor.included)
    return preprocessor.output


class _Preprocessor:
    def __init__(self, place: Span, warnings: list[Finding]):
        self.output: list[Text] = []
        self._warnings = warnings
        self._warned: set[Span] = set()
        self._globals: dict[str, Value] = {}
        self._locals: dict[str, Value] | None = None
        self._macros: dict[str, list[_Macro]] = {}
        self.included = {(Path(place.file).resolve(), "")}
        self._place = place
        self._borrowed = 0
        """How many calls and includes lie between the diagram and the line being run."""
        self._depth = 0
        self._steps = 0

    def run(self, program: list[Step]) -> None:
        with self._deeper():
            for step in program:
                self._place = self._place if self._borrowed else step.line.span
                try:
                    self._run_step(step)
                except Unevaluated as reason:
                    self._warn(str(reason))

    def value(self, name: str) -> Value | None:
        return (self._locals or {}).get(name, self._globals.get(name))

    def call(self, name: str, arguments: list[str]) -> Value:
        arguments = [] if arguments == [""] else arguments
        self._spend(1)
        with self._deeper():
            if name.startswith("%"):
                return self._built_in(name, [evaluate(each, self) for each in arguments])
            macro, written = self._overload(name, arguments)
            values = {key: self._argument(macro, text) for key, text in written.items()}
            return self._invoke(macro, values)

    def _run_step(self, step: Step) -> None:
        self._spend(bool(self._borrowed or self._depth > 1))
        word, rest = step.word, step.rest
        match word:
            case None:
                self._emit(step.line)
            case "" | "global" | "local" if assignment := _ASSIGNMENT.fullmatch(rest):
                self._assign(word, *assignment.groups())
            case "if" | "ifdef" | "ifndef":
                taken = (each for each in (step, *step.alternatives) if self._holds(each))
                self.run(next(taken, step._replace(body=[])).body)
            case "while":
                while evaluate(rest, self):
                    self._spend(1)
                    self.run(step.body)
            case "foreach" if loop := re.fullmatch(r"(\$?\w++)\s++in\s(.*)", rest):
                for item in built_in("%get_json_keys", [evaluate(loop[2], self)]):
                    self._spend(1)
                    self._scope()[loop[1]] = item
                    self.run(step.body)
            case "define" | "definelong" | "procedure" | "function":
                self._define(step)
            case "undef":
                self._globals.pop(rest, None)
                self._macros.pop(rest, None)
            case "return" if self._locals is not None:
                raise _Return(evaluate(rest, self))
            case "include" | "include_many" | "include_once" | "includeurl" | "includesub":
                self._include(step)
            case _ if word not in _NO_EFFECT:
                raise Unevaluated("this directive is not understood")

    def _emit(self, line: Text) -> None:
        text = line.text if line.text.startswith("'") else self._expanded(line.text)
        if self._borrowed:
            self._spend(len(text) // _CHARACTERS_A_STEP)
        place = self._place if self._borrowed else line.start
        self.output += [Text(part, place) for part in text.split("\n") if part.strip()]

    def _expanded(self, text: str) -> str:
        pieces, done = [], 0
        for word in _WORD.finditer(text):
            name, end = word[0], word.end()
            if word.start() < done:
                continue
            if text.startswith("(", end) and (name in self._macros or name in _FUNCTIONS):
                arguments, end = arguments_at(text, end)
                value = self.call(name, arguments)
            elif (value := self.value(name)) is None:
                continue
            value, end = member(value, text, end, self)
            pieces += [text[done : word.start()].removesuffix("##"), text_of(value)]
            done = end + 2 * text.startswith("##", end)
            self._spend(len(pieces[-1]) // _CHARACTERS_A_STEP)
        return "".join([*pieces, text[done:]])

    def _scope(self) -> dict[str, Value]:
        return self._globals if self._locals is None else self._locals

    def _assign(self, reach: str, name: str, if_unset: str, expression: str) -> None:
        if not (if_unset and self.value(name) is not None):
            shared = not reach and name in self._globals and name not in self._scope()
            scope = self._globals if shared or reach == "global" else self._scope()
            scope[name] = evaluate(expression, self)
            self._spend(len(text_of(scope[name])) // _CHARACTERS_A_STEP)

    def _holds(self, branch: Step) -> bool:
        if branch.word not in ("ifdef", "ifndef"):
            return branch.word == "else" or bool(evaluate(branch.rest, self))

        def defined(name: re.Match[str]) -> str:
            known = self.value(name[2]) is not None or name[2] in self._macros
            return str(int(known != bool(name[1])))

        condition = evaluate(re.sub(r"(!?)(\$?\w+)", defined, branch.rest), self)
        return bool(condition) == (branch.word == "ifdef")

    def _define(self, step: Step) -> None:
        signature = _SIGNATURE.match(step.rest)
        if not signature:
            raise Unevaluated("this definition has no name")
        name, listed, end = signature[1], [""], signature.end(1)
        if step.word == "define" and signature[2] != "(":
            self._globals[name] = self._expanded(step.rest[end:].strip())
            return
        if signature[2]:
            listed, end = arguments_at(step.rest, signature.end() - 1)
        pairs = [parameter.partition("=") for parameter in listed if parameter]
        body = step.body
        if step.word == "define":
            body = [Step(Text(step.rest[end:], step.line.start), None, "", [], [])]
        macro = _Macro(step, {key.strip(): default.strip() for key, _, default in pairs}, body)
        self._macros.setdefault(name, []).append(macro)

    def _overload(self, name: str, arguments: list[str]) -> tuple[_Macro, dict[str, str]]:
        """The last definition that takes the arguments, and the text for each of its parameters."""
        assignments = [_ASSIGNMENT.fullmatch(each) for each in arguments]
        for macro in reversed(self._macros.get(name, ())):
            self._spend(1)
            named = {
                each[1]: each[3] for each in assignments if each and each[1] in macro.parameters
            }
            pairs = zip(arguments, assignments, strict=True)
            plain = [text for text, each in pairs if not (each and each[1] in named)]
            defaults = {key: text for key, text in macro.parameters.items() if text}
            written = {**defaults, **dict(zip(macro.parameters, plain, strict=False)), **named}
            if len(plain) <= len(written) == len(macro.parameters):
                return macro, written
        raise Unevaluated("no procedure or function here takes this call")

    def _argument(self, macro: _Macro, text: str) -> Value:
        if not (macro.step.unquoted or macro.step.word in ("define", "definelong")):
            return evaluate(text, self)
        quoted = re.fullmatch(r"""\s*(?:"([^"]*)"|'([^']*)')""", text)
        return self._expanded(quoted[quoted.lastindex or 0] if quoted else text.strip())

    def _invoke(self, macro: _Macro, values: dict[str, Value]) -> Value:
        """A macro's one line stands in for the call. Of several, all but the last go before it."""
        outer, self._locals = self._locals, values
        start = len(self.output)
        try:
            with self._borrowing():
                self.run(macro.body)
        except _Return as returned:
            return returned.args[0]
        finally:
            self._locals = outer
        return self.output.pop().text if len(self.output) > start else ""

    def _built_in(self, name: str, values: list[Value]) -> Value:
        first = text_of(values[0]) if values else ""
        match name:
            case "%variable_exists":
                return int(self.value(first) is not None)
            case "%function_exists":
                return int(first in self._macros or first in _FUNCTIONS)
            case "%get_variable_value":
                return "" if self.value(first) is None else self.value(first)
            case "%set_variable_value" if len(values) == 2:
                self._globals[first] = values[1]
                return ""
            case "%invoke_procedure" | "%call_user_func":
                macro, written = self._overload(first, ["0"] * len(values[1:]))
                defaults = {key: evaluate(text, self) for key, text in written.items()}
                given = dict(zip(macro.parameters, values[1:], strict=False))
                return self._invoke(macro, defaults | given)
        return built_in(name, values)

    def _include(self, step: Step) -> None:
        path, part = located(self._expanded(step.rest), step.line.start.file)
        if (path, part) in self.included and step.word not in ("include_many", "includesub"):
            return
        self.included.add((path, part))
        lines = included_lines(path, part, subpart=step.word == "includesub")
        self._spend(len(lines))
        try:
            program = program_of(lines)
        except InputError as error:
            raise InputError(self._place, f"in the included file, {error.message}") from None
        with self._borrowing():
            self.run(program)

    @contextmanager
    def _borrowing(self) -> Iterator[None]:
        self._borrowed += 1
        try:
            yield
        finally:
            self._borrowed -= 1

    @contextmanager
    def _deeper(self) -> Iterator[None]:
        self._depth += 1
        self._spend(0)
        try:
            yield
        finally:
            self._depth -= 1

    def _spend(self, steps: int) -> None:
        self._steps += steps
        if self._steps > MOST_STEPS or self._depth > 3 * MOST_DEPTH:
            message = "preprocessing does not end here, or makes too large a diagram"
            hint = f"the limits are {MOST_STEPS:,} steps and {MOST_DEPTH} nested calls"
            raise InputError(self._place, message, hint)

    def _warn(self, reason: str) -> None:
        if self._place not in self._warned:
            self._warned.add(self._place)
            message = f"{reason}; the rest of the diagram is read without it"
            self._warnings.append(finding("not-understood", self._place, message))
