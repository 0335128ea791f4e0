"""A Mermaid file or block: its front matter, and the one diagram that follows."""

import re
from collections.abc import Iterator

from invcheck.model.document import Document
from invcheck.model.findings import finding
from invcheck.model.source import InputError
from invcheck.notations.diagram.sheet import Origin, Source, source_of
from invcheck.notations.scanning import Text
lazy from invcheck.notations import markdown
lazy from invcheck.notations.diagram.machines import MachineSheet
lazy from invcheck.notations.diagram.scenarios import ScenarioSheet
lazy from invcheck.notations.mermaid.sequences import SequenceReader
lazy from invcheck.notations.mermaid.states import StateReader

_HEADER = re.compile(r"(?:(?P<state>stateDiagram(?:-v2)?)|sequenceDiagram)\b\s*+;?", re.IGNORECASE)
_ACCESSIBILITY = re.compile(r"acc(?:Title|Descr)\s*+[:{]", re.IGNORECASE)
_OUR_ARROW = re.compile(r"\[\*\]\s*+-->|[\w ]++--?>>[\w +-]++:")
_TITLE = re.compile(r"title(?:\s*+:|\s++(?![-<:]))", re.IGNORECASE)


def read(document: Document) -> None:
    source = source_of(document)
    if any(line.text.startswith(("```", "~~~")) for line in source.lines):
        markdown.read(document)
    else:
        read_source(document, source)


def read_source(document: Document, source: Source) -> None:
    title, lines = _after_front_matter(source.lines)
    lines = list(_without_settings(lines))
    first = next((at for at, line in enumerate(lines) if not line.text.startswith("%%")), None)
    at = first if first is None or _HEADER.match(lines[first].text) else _late_header(lines)
    header = None if at is None else _HEADER.match(lines[at].text)
    if at is None or not header:
        if (
            first is not None
            and lines[first].text != "zenuml"
            and any(_OUR_ARROW.match(line.text) for line in lines)
        ):
            message = "this diagram is left out, as its first line does not say what kind it is"
            hint = "start it with `sequenceDiagram` or `stateDiagram-v2`"
            document.findings.append(
                finding("not-understood", lines[first].span, message, help=hint)
            )
        return
    reader = _reader(bool(header["state"]), document, Origin(lines[at].span, source.heading))
    if first is not None and first < at:
        message = f"Mermaid takes nothing before `{header[0]}`, so the checks leave this out"
        reader.sheet.warn(lines[first].span, message)
    comments = [line for line in lines[:at] if line.text.startswith("%%")]
    if title:
        reader.sheet.entitle(title)
    rest = filter(None, (*comments, lines[at][header.end() :], *lines[at + 1 :]))

    def read_line(line: Text) -> None:
        if line.text.startswith("%%"):
            reader.sheet.comment(line[len(line.text) - len(line.text.lstrip("%")) :])
        elif (keyword := _TITLE.match(line.text)) and not (header["state"] and ":" in keyword[0]):
            title, more = line[keyword.end() :].partition(";")
            drawn = not header["state"] and "->" in more.text.partition(":")[0]
            reader.sheet.entitle(title if drawn else line[keyword.end() :])
            if drawn:
                reader.read(more, rest)
        elif not line.text.startswith("#" if header["state"] else ("#", "%")):
            reader.sheet.warn_of_trailing_annotation(line)
            reader.read(line[: line.text.index("%%")] if "%%" in line.text else line, rest)

    reader.sheet.read_each(rest, read_line)
    reader.finish()


def _late_header(lines: list[Text]) -> int | None:
    """Another kind of diagram may name ours, but has no arrow of ours after that."""
    at = next((at for at, line in enumerate(lines) if _HEADER.fullmatch(line.text)), len(lines))
    return at if any("->>" in line.text or "[*]" in line.text for line in lines[at:]) else None


def _after_front_matter(lines: list[Text]) -> tuple[Text | None, list[Text]]:
    if not lines or lines[0].text != "---":
        return None, lines
    end = next((at for at, line in enumerate(lines) if at and line.text == "---"), 0)
    outermost = (line for line in lines[:end] if line.start.column <= lines[0].start.column)
    title = next((line[6:] for line in outermost if line.text.lower().startswith("title:")), None)
    return title, lines[end + 1 :]


def _without_settings(lines: list[Text]) -> Iterator[Text]:
    """Leave out `%%{init: ...}%%`, and the texts for screen readers."""
    rest = iter(lines)
    for line in rest:
        described = _ACCESSIBILITY.match(line.text)
        if not described and not line.text.startswith("%%{"):
            yield line
        elif not described or described[0].endswith("{"):
            closer = "}" if described else "}%%"
            last = (
                line if closer in line.text else next((t for t in rest if closer in t.text), None)
            )
            if last is None:
                raise InputError(line.span, f"this is never closed by `{closer}`")
            if after := last[last.text.index(closer) + len(closer) :]:
                yield after


def _reader(is_state: bool, document: Document, origin: Origin) -> StateReader | SequenceReader:
    if is_state:
        return StateReader(MachineSheet(document, origin))
    return SequenceReader(ScenarioSheet(document, origin))
