"""An `.inv` file's top level."""

from typing import cast

from invcheck.model.document import Document, Enum
from invcheck.model.findings import bad_input
from invcheck.model.scenario import Mode
from invcheck.model.source import InputError, Span
from invcheck.model.system import Object, System
from invcheck.notations import declarations
from invcheck.notations.inv.blocks import Line, each_line, outline
from invcheck.notations.inv.machines import read_machine
from invcheck.notations.inv.scenarios import MODES, read_scenario
from invcheck.notations.scanning import Text, read_formula

_KEYWORDS = ("machine", "scenario", "system", "extend", "enum", "def", "bind", "alias")
_SYSTEM_KEYWORDS = ("object", "queue", "instances", "invariant")


def read(document: Document) -> None:
    lines = outline(document.text, document.file)
    if not lines:
        raise InputError(Span(document.file), "the file is empty, or holds only comments")
    for line in lines:
        errors: list[InputError] = []
        try:
            _read_declaration(line, document, errors)
        except InputError as error:
            errors.append(error)
        document.findings += map(bad_input, errors)


def _read_declaration(line: Line, document: Document, errors: list[InputError]) -> None:
    keyword, rest = line.keyword()
    span = line.text.span
    mode: Mode = "visible"
    extending = keyword == "extend"
    if extending or keyword in MODES:
        needed = "machine" if extending else "scenario"
        mode = mode if extending else cast("Mode", keyword)
        keyword, rest = Line(rest).keyword()
        if keyword != needed:
            raise InputError(span, f"expected `{needed}` after the first word")
    match keyword:
        case "machine":
            machine = read_machine(declarations.read_name(rest), span, line.body(), errors)
            if errors:
                document.broken.append(machine.name)
            else:
                (document.extensions if extending else document.machines).append(machine)
        case "scenario":
            scenario = read_scenario(rest, span, mode, line.body(), errors)
            if errors:
                document.broken.append(scenario.name)
            else:
                document.scenarios.append(scenario)
        case "system":
            system = _read_system(System(declarations.read_name(rest), span), line.body(), errors)
            document.systems += [] if errors else [system]
        case "enum":
            members = [*declarations.read_names(part.text) for part in line.body()]
            document.enums.append(Enum(declarations.read_name(rest), tuple(members), rest.span))
        case "def":
            line.refuse_block()
            document.definitions.append(declarations.read_definition(rest))
        case "bind" | "alias":
            line.refuse_block()
            synonyms = document.binds if keyword == "bind" else document.aliases
            synonyms.append(declarations.read_synonym(rest))
        case _:
            raise line.unexpected("at the top of a file", _KEYWORDS)


def _read_system(system: System, lines: list[Line], errors: list[InputError]) -> System:
    def read_line(line: Line) -> None:
        nonlocal system
        keyword, rest = line.keyword()
        line.refuse_block()
        match keyword:
            case "object":
                system = system._replace(objects=(*system.objects, *_objects(rest)))
            case "queue":
                system = system._replace(queue=_count(rest))
            case "instances":
                cut = rest.text.replace("\t", " ").rfind(" ") + 1
                limit = declarations.read_name(rest[:cut], "a machine's name"), _count(rest[cut:])
                system = system._replace(instances=(*system.instances, limit))
            case "invariant":
                formula = read_formula(rest)
                system = system._replace(invariants=(*system.invariants, formula))
            case _:
                raise line.unexpected("in a system", _SYSTEM_KEYWORDS)

    each_line(lines, read_line, errors)
    return system


def _objects(text: Text) -> list[Object]:
    declared = declarations.read_lifelines(text)
    if not declared[0].machine:
        raise InputError(text.span, "an object needs a machine", "write `object till: Till`")
    return [Object(each.name, each.machine, each.span, each.settings) for each in declared]


def _count(text: Text) -> int:
    if not (text.text.isdecimal() and len(text.text) < 7 and int(text.text) > 0):
        raise InputError(text.span, "expected a whole number from 1 to 999999")
    return int(text.text)
