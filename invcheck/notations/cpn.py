"""A net as a CPN Tools file.

On each page the object's places stand to the left of the transitions, and the others to the right.
"""

from itertools import count
from xml.etree.ElementTree import Element, SubElement, indent, tostring

from invcheck.model.net import Arc, Colour, Net, NetTransition, Page, Place
from invcheck.notations.cpn_ml import FUNCTIONS, Identifiers, Printer

_HEAD = (
    '<?xml version="1.0" encoding="iso-8859-1"?>\n<!DOCTYPE workspaceElements PUBLIC'
    ' "-//CPN//DTD CPNXML 1.0//EN" "http://cpntools.org/DTD/6/cpn.dtd">\n'
)
_TOOL = {"tool": "CPN Tools", "version": "4.0.1"}
_ROW, _COLUMN, _WIDE, _HIGH = 130, 520, 150, 40

_Point = tuple[float, float]


def cpn_file(net: Net) -> str:
    return _Writer(net).text()


class _Writer:
    def __init__(self, net: Net):
        self._net = net
        self._ml = Printer()
        self._numbers = count(1)
        self._fused: dict[str, list[str]] = {}
        self._titles = Identifiers()

    def text(self) -> str:
        root = Element("workspaceElements")
        SubElement(root, "generator", _TOOL, format="6")
        cpnet = SubElement(root, "cpnet")
        declarations = SubElement(cpnet, "globbox")
        for colour in self._net.colours:
            self._colour(declarations, colour)
        for function in FUNCTIONS:
            SubElement(self._new(declarations, "ml", function), "layout").text = function
        pages = [self._page(cpnet, page) for page in self._net.pages]
        for name, colour_name in self._ml.variables.items():
            self._variable(declarations, name, colour_name)
        for name, members in self._fused.items():
            fusion = self._new(cpnet, "fusion", name=name)
            for member in members:
                SubElement(fusion, "fusion_elm", idref=member)
        instances = SubElement(cpnet, "instances")
        for page in pages:
            self._new(instances, "instance", page=page)
        for tag in ("options", "binders"):
            SubElement(cpnet, tag)
        SubElement(cpnet, "monitorblock", name="Monitors")
        indent(root)
        return f"{_HEAD}{tostring(root, encoding='unicode')}\n"

    def _new(self, parent: Element, tag: str, text: str | None = None, /, **more: str) -> Element:
        element = SubElement(parent, tag, {"id": f"ID{next(self._numbers)}", **more})
        element.text = text
        return element

    def _colour(self, parent: Element, colour: Colour) -> None:
        element, name = self._new(parent, "color"), self._ml.colour(colour.name)
        _ids(element, name)
        kind = SubElement(element, colour.kind)
        if colour.kind == "union":
            for part in colour.parts:
                field = SubElement(kind, "unionfield")
                _ids(field, part[0])
                _ids(SubElement(field, "type"), part)
            parts = " + ".join(f"{part[0]}: {part}" for part in colour.parts)
        else:
            _ids(kind, *colour.parts)
            parts = " * ".join(colour.parts)
        definition = parts if colour.kind == "alias" else f"{colour.kind} {parts}".strip()
        SubElement(element, "layout").text = f"colset {name} = {definition};"

    def _variable(self, parent: Element, name: str, colour: str) -> None:
        element = self._new(parent, "var")
        _ids(SubElement(element, "type"), colour)
        _ids(element, name)
        SubElement(element, "layout").text = f"var {name}: {colour};"

    def _page(self, parent: Element, page: Page) -> str:
        element, names = self._new(parent, "page"), Identifiers()
        SubElement(element, "pageattr", name=self._titles.of(page.name, page.name))
        left = [place for place in page.places if place.colour == "REF" and not place.shared]
        right = [place for place in page.places if place not in left]
        height = _ROW * len(page.transitions)
        places = {}
        for x, column in ((-_COLUMN, left), (_COLUMN, right)):
            for row, place in enumerate(column):
                at = x, -height * (row + 0.5) / len(column)
                places[place] = self._place(element, place, names.of(place, place.name), at), at
        drawn = []
        for row, transition in enumerate(page.transitions):
            at = 0, -_ROW * (row + 0.5)
            node = self._transition(element, transition, names.of(row, transition.name), at)
            drawn += [(arc, node, at) for arc in transition.arcs]
        for arc, node, at in drawn:
            self._arcs(element, arc, *places[arc.place], node, at)
        SubElement(element, "constraints")
        return element.attrib["id"]

    def _place(self, parent: Element, place: Place, name: str, at: _Point) -> str:
        element, (x, y) = self._new(parent, "place"), at
        _styled(element, at, thick=1)
        SubElement(element, "text").text = name
        SubElement(element, "ellipse", w=str(_WIDE), h=str(_HIGH))
        SubElement(element, "token", x="-10", y="0")
        SubElement(element, "marking", x="0", y="0", hidden="false")
        self._label(element, "type", (x + _WIDE / 2, y - _HIGH), self._ml.colour(place.colour))
        tokens = " ++ ".join(map(self._ml.token, place.tokens))
        self._label(element, "initmark", (x + _WIDE / 2, y + _HIGH), tokens)
        if place.shared:
            fusion = self._titles.of(place, place.name)
            _styled(self._new(element, "fusioninfo", name=fusion), (x - _WIDE / 2, y - _HIGH))
            self._fused.setdefault(fusion, []).append(element.attrib["id"])
        return element.attrib["id"]

    def _transition(self, parent: Element, transition: NetTransition, name: str, at: _Point) -> str:
        element, (x, y) = self._new(parent, "trans", explicit="false"), at
        _styled(element, at, thick=1)
        SubElement(element, "text").text = name
        SubElement(element, "box", w=str(_WIDE), h=str(_HIGH))
        SubElement(element, "binding", x="7", y="-3")
        guard = " andalso ".join(map(self._ml.text, transition.guards))
        self._label(element, "cond", (x, y + _HIGH), guard and f"[{guard}]")
        for tag in ("time", "code", "priority"):
            self._label(element, tag, (x + _WIDE / 2, y - _HIGH), "")
        return element.attrib["id"]

    def _arcs(
        self, parent: Element, arc: Arc, place: str, start: _Point, node: str, end: _Point
    ) -> None:
        ways = {"PtoT": arc.takes, "TtoP": arc.puts}
        if arc.takes == arc.puts:
            ways = {"BOTHDIR": arc.takes}
        for way, token in ways.items():
            if token is not None:
                element = self._new(parent, "arc", orientation=way, order="1")
                _styled(element, (0, 0), thick=1)
                SubElement(element, "arrowattr", headsize="1.2", currentcyckle="2")
                SubElement(element, "transend", idref=node)
                SubElement(element, "placeend", idref=place)
                lift = -10 if way == "TtoP" else 10
                middle = (start[0] + end[0]) / 2, (start[1] + end[1]) / 2 + lift
                self._label(element, "annot", middle, self._ml.token(token))

    def _label(self, parent: Element, tag: str, at: _Point, text: str) -> None:
        element = self._new(parent, tag)
        _styled(element, at)
        SubElement(element, "text", _TOOL).text = text


def _ids(parent: Element, *names: str) -> None:
    for name in names:
        SubElement(parent, "id").text = name


def _styled(element: Element, at: _Point, thick: int = 0) -> None:
    SubElement(element, "posattr", x=f"{at[0]:f}", y=f"{at[1]:f}")
    SubElement(element, "fillattr", colour="White", pattern="Solid", filled="false")
    SubElement(element, "lineattr", colour="Black", thick=str(thick), type="Solid")
    SubElement(element, "textattr", colour="Black", bold="false")
