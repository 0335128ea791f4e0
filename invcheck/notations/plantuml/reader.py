"""A PlantUML file or block: its diagrams, each read as the kind that it turns out to be."""

import re

from invcheck.model.document import Document
from invcheck.model.findings import Finding, bad_input, finding
from invcheck.model.source import InputError
from invcheck.notations.diagram.sheet import Origin, Source, source_of
from invcheck.notations.plantuml.blocks import Block, blocks_in, logical_lines
from invcheck.notations.plantuml.kinds import kind_of
from invcheck.notations.plantuml.outline import Statement, outline
lazy from invcheck.notations.diagram.machines import MachineSheet
lazy from invcheck.notations.diagram.scenarios import ScenarioSheet
lazy from invcheck.notations.plantuml.preprocessor import preprocessed
lazy from invcheck.notations.plantuml.sequences import SequenceReader
lazy from invcheck.notations.plantuml.states import StateReader

_C4_SEQUENCE = re.compile(r"!include.*C4_Sequence\b")
"""A library whose macros draw the whole of a sequence diagram."""


def read(document: Document) -> None:
    read_source(document, source_of(document))


def read_source(document: Document, source: Source) -> None:
    for block in blocks_in(source.lines):
        try:
            origin = Origin(block.span, source.heading, block.name, closes_itself=True)
            _read_diagram(document, origin, block)
        except InputError as error:
            document.findings.append(bad_input(error))


def _read_diagram(document: Document, origin: Origin, block: Block) -> None:
    warnings: list[Finding] = []
    if block.cut_short:
        message = "this has no `@enduml`, so the diagram may have been cut short"
        warnings.append(finding("not-understood", block.span, message))
    lines = logical_lines(block.lines)
    if any(line.text.startswith("!") for line in lines):
        lines = preprocessed(lines, warnings, document.included)
    errors: list[InputError] = []
    statements = outline(lines, errors)
    titles = [statement.body for statement in statements if statement.word == "title"]
    names = [document.file.rpartition("/")[2], origin.name, origin.heading]
    kind = kind_of(statements, " ".join([*names, *(title.text for title in titles if title)]))
    if not kind:
        if any(_C4_SEQUENCE.match(line.text) for line in block.lines):
            document.findings += warnings
        return
    if errors:
        raise errors[0]
    document.findings += warnings
    reader = _reader(kind, document, origin)

    def read_statement(statement: Statement) -> None:
        if statement.word == "'":
            reader.sheet.comment(statement.line)
        elif statement.word in ("title", "style"):
            reader.read_layout(statement)
        elif statement.word not in ("direction", "data"):
            reader.sheet.warn_of_trailing_annotation(statement.line)
            reader.read(statement)

    reader.sheet.read_each(statements, read_statement)
    reader.finish()


def _reader(kind: str, document: Document, origin: Origin) -> StateReader | SequenceReader:
    if kind == "state":
        return StateReader(MachineSheet(document, origin))
    return SequenceReader(ScenarioSheet(document, origin))
