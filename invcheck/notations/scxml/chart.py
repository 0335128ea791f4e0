"""The elements of one SCXML document."""

from collections.abc import Iterator
from functools import cached_property

from invcheck.model.findings import Finding, finding
from invcheck.model.source import InputError, Span
from invcheck.notations.xmltree import Element, XmlFile, composed, tag
from logic.errors import did_you_mean

STATES = ("state", "parallel", "final")

_ATTRIBUTES = {
    "scxml": "initial version datamodel binding",
    "state": "initial",
    "history": "type",
    "transition": "event cond target type",
    "data": "expr src",
    "assign": "location expr",
    "send": "event eventexpr target targetexpr type typeexpr idlocation delay delayexpr namelist",
    "cancel": "sendid sendidexpr",
}
"""Where one of these is misspelt, the element means something else."""

_LABELS = ("id", "name", "label", "description", "profile")
_OTHER_DOCUMENTS = ("content", "data", "assign")


class Chart(XmlFile):
    def __init__(self, file: str, data: bytes, findings: list[Finding]):
        super().__init__(file, data)
        if tag(self.root) != "scxml":
            message = f"the root element is `<{tag(self.root)}>`, not `<scxml>`"
            raise InputError(self.span(self.root, ""), message)
        self._findings = findings
        self._namespace = self.root.tag.removesuffix("scxml")
        self.elements = list(self.within(self.root))
        self.by_id: dict[str, Element] = {}
        self.id_of: dict[Element, str] = {self.root: ""}
        for element in self.all(*STATES, "history"):
            name = attribute(element, "id") or f"{tag(element)} {len(self.id_of)}"
            self.id_of[element] = name
            if (earlier := self.by_id.setdefault(name, element)) is not element:
                message = f"the id `{name}` is already used on line {self.place(earlier).line}"
                raise InputError(self.place(element), message)

    def warn_of_unknown_attributes(self) -> None:
        for element in self.all(*_ATTRIBUTES):
            known = _ATTRIBUTES[self.kind(element)].split()
            for name in map(str, element.attrib):
                if name not in (*known, *_LABELS) and not name.startswith("{"):
                    message = f"`<{tag(element)}>` has no attribute `{name}`, so it is left out"
                    self.warn(element, message, did_you_mean(name, known))

    def kind(self, element: Element) -> str:
        """Its tag, or nothing for an element of another namespace."""
        return tag(element) if element.tag == self._namespace + tag(element) else ""

    def all(self, *kinds: str) -> list[Element]:
        return [element for element in self.elements if self.kind(element) in kinds]

    def children(self, element: Element, *kinds: str) -> list[Element]:
        return [child for child in element if self.kind(child) in kinds]

    def within(self, element: Element) -> Iterator[Element]:
        """The element and those below it, but for XML that is only data."""
        pending = [element]
        while pending:
            yield (element := pending.pop())
            if self.kind(element) not in ("", *_OTHER_DOCUMENTS):
                pending += reversed(element)

    def has_event(self, element: Element) -> bool | None:
        """Whether `_event` is bound where the element runs, if its place tells."""
        around = [element, *element.iterancestors()]
        if any(self.kind(each) == "transition" and attribute(each, "event") for each in around):
            return True
        if (
            any(self.kind(each) == "onentry" for each in around)
            and around[-2] not in self._targeted
        ):
            return False
        return None

    @cached_property
    def _targeted(self) -> set[Element]:
        """The states that a transition leads to, or into."""
        arrows = self.all("transition")
        names = (name for arrow in arrows for name in attribute(arrow, "target").split())
        targets = [self.by_id[name] for name in names if name in self.by_id]
        return {each for target in targets for each in (target, *target.iterancestors())}

    def place(self, element: Element) -> Span:
        around = (element, *element.iterancestors())
        path = [name for each in reversed(around) if (name := self.id_of.get(each))]
        return self.span(element, "::".join(path) or "scxml")

    def warn(self, element: Element, message: str, help: str = "") -> None:
        self._findings.append(finding("not-understood", self.place(element), message, help=help))


def attribute(element: Element, name: str) -> str:
    return composed(element.get(name))
