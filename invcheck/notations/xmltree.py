"""XML bytes to a tree that knows its places. No entity is expanded and nothing is fetched."""

import re
import unicodedata
from functools import cached_property, lru_cache

from lxml import etree

from invcheck.model.source import InputError, Span
from logic.limits import make_room

type Element = etree._Element

MOST_DEPTH = 256
"""How deep libxml2 lets elements nest."""

_LAST_EXACT_LINE = 65_534
_LONGEST_TAG = 40
_WIDEST_LINE = 2_000
_NO_ENTITIES = (
    "the file declares or uses XML entities, which invcheck does not expand",
    "write their text in place",
)


class XmlFile:
    def __init__(self, file: str, data: bytes):
        self.file = file
        self.root = _parsed(file, data)
        self._data = data
        make_room(MOST_DEPTH)

    @cached_property
    def text(self) -> str:
        try:
            text = self._data.decode(self.root.getroottree().docinfo.encoding or "utf-8", "replace")
        except LookupError:
            text = self._data.decode("latin-1")
        return text.removeprefix("\ufeff").replace("\r\n", "\n")

    @cached_property
    def _lines(self) -> list[str]:
        return self.text.split("\n")

    def span(self, element: Element, name: str) -> Span:
        """The place of the `<tag` that opens the element. libxml2 tells where that tag ends."""
        last = min(_last_line(element), len(self._lines))
        opening = f"<{prefix}:{tag(element)}" if (prefix := element.prefix) else f"<{tag(element)}"
        for line in range(last, max(last - _LONGEST_TAG, 0), -1):
            if (at := self._lines[line - 1].find(opening, 0, _WIDEST_LINE)) >= 0:
                return Span(self.file, line, at + 1, len(opening), name)
        return Span(self.file, last, 1, 1, name)


def tag(element: Element) -> str:
    return element.tag.rpartition("}")[2]


def composed(text: str | None) -> str:
    return unicodedata.normalize("NFC", text or "").strip()


@lru_cache(maxsize=4_096)
def one_line(text: str | None) -> str:
    return " ".join(composed(text).split())


def _last_line(element: Element) -> int:
    """libxml2 keeps 16 bits of an element's line; past that it gives the end of the next text."""
    line: int = element.sourceline or 1  # type: ignore[assignment]
    if line > _LAST_EXACT_LINE:
        line -= (element.text or element.tail or "").count("\n")
    return max(line, 1)


def _parsed(file: str, data: bytes) -> Element:
    # Leave `collect_ids` alone: turning it off makes libxml2 load a DTD despite `load_dtd`.
    parser = etree.XMLParser(
        resolve_entities=False,
        no_network=True,
        load_dtd=False,
        remove_comments=True,
        remove_pis=True,
    )
    try:
        root = etree.fromstring(data, parser)
    except etree.XMLSyntaxError as error:
        raise _explained(file, data, error) from None
    dtd = root.getroottree().docinfo.internalDTD
    undeclared = any("ENTITY" in entry.type_name for entry in parser.error_log)
    if undeclared or (dtd is not None and dtd.entities()):  # type: ignore[union-attr]
        raise InputError(Span(file), *_NO_ENTITIES)
    return root


def _explained(file: str, data: bytes, error: etree.XMLSyntaxError) -> InputError:
    if b"<!ENTITY" in data:
        return InputError(
            Span(file, data.count(b"\n", 0, data.index(b"<!ENTITY")) + 1), *_NO_ENTITIES
        )
    line, column = error.position
    place = Span(file, max(line, 1), max(column, 1), 1)
    cause = one_line(re.sub(r", line \d+, column \d+$", "", error.msg))
    if "depth" in cause:
        return InputError(place, f"elements are nested more than {MOST_DEPTH} deep")
    at_end = line > data.rstrip().count(b"\n")
    hint = "it may have been cut short: export it again" if at_end else ""
    return InputError(place, f"the file is not well-formed XML: {cause}", hint)
