"""An XMI file as elements with names, kinds and references, whichever tool wrote it."""

import re
from collections import defaultdict
from collections.abc import Iterator
from functools import cache, cached_property, partial
from itertools import islice
from pathlib import Path
from typing import NamedTuple
from urllib.parse import unquote

from lxml import etree

from invcheck.model.findings import Finding, finding
from invcheck.model.limits import MOST_FILE_BYTES
from invcheck.model.source import InputError, Span
from invcheck.notations.files import XML_READERS
from invcheck.notations.xmltree import Element, XmlFile, one_line, tag

ENTERPRISE_ARCHITECT = "Enterprise Architect"

_XSI_TYPE = "{http://www.w3.org/2001/XMLSchema-instance}type"
_UML_NAMESPACE = re.compile(r"(omg\.org/spec|eclipse\.org/uml2/[\d.]+)/UML[\d./]*\Z")
_FIRST_CHILDREN = 8
_IMPLIED_KINDS = {
    "connection": "ConnectionPointReference",
    "connectionPoint": "Pseudostate",
    "lifeline": "Lifeline",
    "message": "Message",
    "operand": "InteractionOperand",
    "ownedAttribute": "Property",
    "ownedOperation": "Operation",
    "ownedRule": "Constraint",
    "region": "Region",
    "transition": "Transition",
    "trigger": "Trigger",
}
_SAME_KINDS = {
    "ProtocolStateMachine": "StateMachine",
    "ProtocolTransition": "Transition",
    "InteractionOccurrence": "InteractionUse",
    "ConsiderIgnoreFragment": "CombinedFragment",
}


class Export(XmlFile):
    """`opened` and `findings` are shared with the files that this one refers to."""

    def __init__(
        self, file: str, data: bytes, opened: dict[Path, Export | None], findings: list[Finding]
    ):
        super().__init__(file, data)
        self.findings = findings
        self._opened = opened
        opened[Path(file).resolve()] = self
        spaces = self.root.nsmap
        xmi = spaces.get("xmi") or next((uri for uri in spaces.values() if "XMI" in uri), "xmi")
        keys = (f"{{{xmi}}}{key}".encode() for key in ("id", "idref", "type"))
        self.id, self.idref, self.type = keys  # lxml looks bytes up faster than text.
        self.uml_prefixes = {
            prefix or ""
            for element in (self.root, *islice(self.root, _FIRST_CHILDREN))
            for prefix, uri in element.nsmap.items()
            if (prefix or "").lower() == "uml" or _UML_NAMESPACE.search(uri)
        }
        self.kind_of = cache(partial(_kind, self.uml_prefixes))
        self.extensions: list[Element] = []
        self.tags: set[str] = set()
        self.by_id: dict[str, Item] = {}
        self._by_kind: dict[str, list[Item]] = defaultdict(list)
        self._paths: dict[Element | None, str] = {None: ""}
        self._index(f"{{{xmi}}}Extension")

    def _index(self, extension: str) -> None:
        walk = etree.iterwalk(self.root, events=("start",))
        for _, element in walk:
            self.tags.add(written := element.tag)
            if written == extension:
                self.extensions.append(element)
                walk.skip_subtree()
                continue
            item = Item(element, self)
            if identifier := element.get(self.id):
                self.by_id.setdefault(identifier, item)
            if identifier or not item.is_reference:
                self._by_kind[item.kind].append(item)

    def all(self, kind: str) -> list[Item]:
        return self._by_kind.get(kind, [])

    @cached_property
    def tool(self) -> str:
        notes = self.root.find("{*}Documentation")
        return "" if notes is None else notes.get("exporter") or notes.findtext("{*}exporter") or ""

    @cached_property
    def extends_machines(self) -> bool:
        return any(each.addresses("extendedStateMachine") for each in self.all("StateMachine"))

    def path(self, element: Element | None) -> str:
        """The element's qualified name."""
        if element not in self._paths:
            assert element is not None
            names = self.path(element.getparent()), one_line(element.get("name"))
            self._paths[element] = "::".join(filter(None, names))
        return self._paths[element]

    def beside(self, address: str) -> Export | None:
        """The model file at a relative address, if it is there. A URL is never followed."""
        if not address:
            return self
        if re.match(r"[/\\]|[\w+.-]+:", relative := unquote(address)):
            return None
        path = Path(self.file).parent / relative
        try:
            if path.suffix.lower() not in XML_READERS or not path.is_file():
                return None
            if (real := path.resolve()) not in self._opened:
                self._opened[real] = None
                if path.stat().st_size <= MOST_FILE_BYTES:
                    Export(path.as_posix(), path.read_bytes(), self._opened, self.findings)
        except InputError, OSError, ValueError:
            return None
        return self._opened[real]


class Item(NamedTuple):
    """A model element."""

    element: Element
    export: Export

    @property
    def name(self) -> str:
        get = self.element.get
        name = self._name_elsewhere() if get("href") else get("name") or ""
        return name if name.isascii() and name.isidentifier() else one_line(name)

    @property
    def identifier(self) -> str:
        return self.element.get(self.export.id) or ""

    @property
    def kind(self) -> str:
        """Its UML metaclass. A stereotype has none, whatever it is called."""
        element, export = self
        written = element.get(export.type) or element.get(_XSI_TYPE)
        return export.kind_of(written or f"{element.prefix or ''}:{tag(element)}")

    @property
    def is_reference(self) -> bool:
        get = self.element.get
        return not get(self.export.id) and bool(get(self.export.idref) or get("href"))

    @property
    def span(self) -> Span:
        return self.export.span(self.element, self.export.path(self.element) or self.kind)

    def get(self, attribute: str) -> str:
        return self.element.get(attribute) or ""

    def owners(self) -> Iterator[Item]:
        return (Item(element, self.export) for element in self.element.iterancestors())

    def owned(self, *kinds: str) -> list[Item]:
        children = (Item(child, self.export) for child in self.element)
        return [child for child in children if child.kind in kinds and not child.is_reference]

    def owned_as(self, *features: str) -> list[Item]:
        if self.export.tags.isdisjoint(features):
            return []
        children = (Item(child, self.export) for child in self.element.iterchildren(*features))
        return [child for child in children if not child.is_reference]

    def all(self, feature: str, *, needed: bool = True) -> list[Item]:
        """What a feature holds or refers to. A reference that is `needed` must not dangle.

        An element of a file that is not at hand is stood in for by the reference to it.
        """
        element, export = self
        nested = element.iterchildren(feature) if feature in export.tags and len(element) else ()
        if nested and (children := [Item(child, export) for child in nested]):
            found = [child._target(needed) if child.is_reference else child for child in children]
        elif names := element.get(feature):
            found = [self._local(name, feature, needed) for name in names.split()]
        else:
            return []
        return list(filter(None, found))

    def one(self, feature: str, *, needed: bool = True) -> Item | None:
        found = self.all(feature, needed=needed)
        return found[0] if found else None

    def addresses(self, feature: str) -> list[str]:
        """The references of a feature, as written."""
        children = self.element.iterchildren(feature)
        written = (child.get("href") or child.get(self.export.idref) for child in children)
        return [*self.get(feature).split(), *filter(None, written)]

    def warn(self, message: str, help: str = "") -> None:
        self.export.findings.append(finding("not-understood", self.span, message, help=help))

    def _target(self, needed: bool) -> Item | None:
        address, _, identifier = self.get("href").rpartition("#")
        if not address:
            identifier = identifier or self.element.get(self.export.idref) or ""
            return self._local(identifier, tag(self.element), needed)
        export = self.export.beside(address)
        return (export and export.by_id.get(identifier)) or self

    def _local(self, identifier: str, feature: str, needed: bool) -> Item | None:
        found = self.export.by_id.get(identifier)
        if needed and not found:
            message = f"`{feature}` refers to `{identifier}`, which is not in the file"
            raise InputError(self.span, message, "export the whole model, or mend the reference")
        return found

    def _name_elsewhere(self) -> str:
        """MagicDraw notes on a reference to another file what it refers to."""
        paths = (note.get("referentPath") for note in self.element.iter("referenceExtension"))
        return next(filter(None, paths), "").rpartition("::")[2]


def _kind(uml_prefixes: set[str], written: str) -> str:
    prefix, _, kind = written.rpartition(":")
    if prefix and prefix not in uml_prefixes:
        return ""
    return _SAME_KINDS.get(kind) or _IMPLIED_KINDS.get(kind, kind)


def nearest_name(item: Item) -> str:
    """Its own name, or else that of what holds it."""
    names = (each.name for each in (item, *item.owners()))
    return next(filter(None, names), Path(item.export.file).stem)


def unique(name: str, taken: dict[str, int]) -> str:
    """The name, with a number if it has been taken. `taken` counts the uses of each."""
    chosen = name
    while chosen in taken:
        taken[name] += 1
        chosen = f"{name} ({taken[name]})"
    taken[chosen] = 1
    return chosen
