"""Files to documents: which reader takes which file."""

import os
import re
import unicodedata
from collections.abc import Iterable
from importlib import import_module
from pathlib import Path

from invcheck.model.document import Document
from invcheck.model.findings import bad_input
from invcheck.model.limits import MOST_FILE_BYTES
from invcheck.model.source import InputError, Span
from invcheck.notations.folders import files_in

_MERMAID = (".mmd", ".mermaid")
_MARKDOWN = (".md", ".markdown", ".mdx")
_XMI = (".uml", ".xmi", ".xml")
PLANTUML = (".puml", ".plantuml", ".pu", ".iuml", ".wsd")

TEXT_READERS = {
    ".inv": "inv.reader",
    **dict.fromkeys(PLANTUML, "plantuml.reader"),
    **dict.fromkeys(_MERMAID, "mermaid.reader"),
    **dict.fromkeys(_MARKDOWN, "markdown"),
    ".sd": "montiarc.reader",
}
"""Each has `read(document)`, which fills the document in from its `text`."""

XML_READERS = {**dict.fromkeys(_XMI, "xmi.reader"), ".scxml": "scxml.reader"}
"""Each has `read(document, data)`, since XML states its own encoding."""

_MERMAID_SIGNS = (b"sequencediagram", b"statediagram", b"->>", b"[*]")
_SIGNS = {
    **dict.fromkeys((".pu", ".iuml", ".wsd"), (b"@startuml",)),
    **dict.fromkeys(_MERMAID, _MERMAID_SIGNS),
    **dict.fromkeys(_MARKDOWN, (*_MERMAID_SIGNS, b"uml")),
    ".sd": (b"sequencediagram",),
}
"""Other kinds of file have these suffixes too. One that holds a model has one of the words."""

_IN_MARKDOWN = (
    rb"[\n>%`-][ \t]*+(?:sequencediagram|statediagram|@startuml)|[`~]{3}.{0,24}(?:uml|mermaid)"
)
"""Prose may have those words too."""

_BLOCK = 2**20
_HEAD = 2**13
_LONGEST_SIGN = 32


def read_paths(paths: Iterable[Path]) -> list[Document]:
    """Read the files, and those in the folders that hold a model. A fault becomes a finding."""
    files: dict[str, Path] = {}
    for path in paths:
        walked = files_in(path, {*TEXT_READERS, *XML_READERS})
        for file in filter(may_hold_model, walked) if os.path.isdir(path) else [path]:  # noqa: PTH112
            files.setdefault(os.path.realpath(file), file)
    return [read_file(file) for file in files.values()]


def read_file(path: Path) -> Document:
    document = Document(path.as_posix())
    try:
        _fill(document, path)
    except InputError as error:
        document.findings.append(bad_input(error))
    return document


def read_text(path: Path) -> str:
    """A text file's contents, with plain line ends and composed accents."""
    try:
        text = _bytes(path).decode("utf-8-sig")
    except UnicodeDecodeError as error:
        place = Span(path.as_posix(), error.object.count(b"\n", 0, error.start) + 1)
        raise InputError(place, "the file is not UTF-8 text", "save it as UTF-8") from None
    if "\0" in text:
        raise InputError(Span(path.as_posix()), "the file is binary, or not UTF-8 text")
    return unicodedata.normalize("NFC", text.replace("\r\n", "\n").replace("\r", "\n"))


def _fill(document: Document, path: Path) -> None:
    suffix = path.suffix.lower()
    if suffix in XML_READERS:
        data = _bytes(path)
        suffix = _true_suffix(data) or suffix
    if suffix in TEXT_READERS:
        document.text = read_text(path)
        import_module(f"{__package__}.{TEXT_READERS[suffix]}").read(document)
    elif suffix in XML_READERS:
        import_module(f"{__package__}.{XML_READERS[suffix]}").read(document, data)
    else:
        _bytes(path)
        known = " ".join([*TEXT_READERS, *XML_READERS])
        message = "the file's name does not tell its notation"
        raise InputError(Span(document.file), message, f"invcheck reads {known}")


def _bytes(path: Path) -> bytes:
    place = Span(path.as_posix())
    try:
        if path.stat().st_size > MOST_FILE_BYTES:
            raise InputError(place, f"the file is larger than {MOST_FILE_BYTES // 2**20} MB")
        return path.read_bytes()
    except OSError as error:
        raise InputError(place, f"cannot read the file: {error.strerror}") from None


def may_hold_model(path: Path) -> bool:
    """A quick look, whatever the file's size or encoding. One that cannot be read is reported."""
    suffix = path.suffix.lower()
    signs = _SIGNS.get(suffix, ())
    if not signs and suffix not in _XMI:
        return True
    try:
        with path.open("rb") as file:
            if suffix in _XMI:
                found = _true_suffix(file.read(_HEAD))
                if found != ".xmi":
                    return bool(found)
                signs = (b"statemachine", b"interaction")
                file.seek(0)
            block = b"\n"
            while more := file.read(_BLOCK):
                block = block[-_LONGEST_SIGN:] + _searchable(more)
                signed = any(sign in block for sign in signs)
                if signed and (suffix not in _MARKDOWN or re.search(_IN_MARKDOWN, block)):
                    return True
    except OSError:
        return True
    return False


def _true_suffix(data: bytes) -> str:
    """What the start of a `.xml` or `.uml` file shows it to be, if it is a model."""
    head = _searchable(data[:_HEAD])
    if not head.lstrip().startswith(b"<"):
        return ".puml" if b"@startuml" in head else ""
    root = re.search(rb"<(?:[\w.-]++:)?(\w[^<>]*+)", re.sub(rb"(?s)<!--.*?(?:-->|\Z)", b"", head))
    if root and re.match(rb"scxml\b", root[1]):
        return ".scxml"
    return (
        ".xmi" if root and re.search(rb"^xmi\b|xmlns:(?:xmi|uml)|xmi[:.]version", root[1]) else ""
    )


def _searchable(data: bytes) -> bytes:
    """Without its byte order mark and zero bytes, UTF-16 can be searched too."""
    return data.lstrip(b"\xef\xbb\xbf\xff\xfe").replace(b"\r", b"\n").replace(b"\0", b"").lower()
