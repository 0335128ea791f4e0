"""Files to documents: which reader takes which file."""

import unicodedata
from collections.abc import Iterable, Iterator
from importlib import import_module
from pathlib import Path

from invcheck.model.document import Document
from invcheck.model.findings import bad_input
from invcheck.model.limits import MOST_FILE_BYTES
from invcheck.model.source import InputError, Span

TEXT_READERS = {
    ".inv": "inv.reader",
    **dict.fromkeys((".puml", ".plantuml", ".pu", ".iuml", ".wsd"), "plantuml.reader"),
    **dict.fromkeys((".mmd", ".mermaid"), "mermaid.reader"),
    **dict.fromkeys((".md", ".markdown", ".mdx"), "markdown"),
    ".sd": "montiarc.reader",
}
"""Each has `read(document)`, which fills the document in from its `text`."""

XML_READERS = {
    **dict.fromkeys((".uml", ".xmi", ".xml"), "xmi.reader"),
    ".scxml": "scxml.reader",
}
"""Each has `read(document, data)`, since XML states its own encoding."""


def read_paths(paths: Iterable[Path]) -> list[Document]:
    """Read the files, and those in the folders. What goes wrong becomes a finding."""
    return [read_file(file) for file in _each_once(paths)]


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
    if suffix in TEXT_READERS:
        document.text = read_text(path)
        import_module(f"{__package__}.{TEXT_READERS[suffix]}").read(document)
    elif suffix in XML_READERS:
        import_module(f"{__package__}.{XML_READERS[suffix]}").read(document, _bytes(path))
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


def _each_once(paths: Iterable[Path]) -> Iterator[Path]:
    seen: set[Path] = set()
    for path in paths:
        for file in _files_in(path) if path.is_dir() else [path]:
            if (real := file.resolve()) not in seen:
                seen.add(real)
                yield file


def _files_in(folder: Path) -> list[Path]:
    suffixes = {*TEXT_READERS, *XML_READERS}
    return sorted(p for p in folder.rglob("*") if p.suffix.lower() in suffixes and p.is_file())
