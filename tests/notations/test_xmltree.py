from pathlib import Path

import pytest

from invcheck.notations.files import read_file
from invcheck.notations.xmltree import XmlFile

SPECS = Path(__file__).parents[2] / "specs"
ROOM = (SPECS / "room.uml").read_text(encoding="utf-8")
KETTLE = (SPECS / "kettle.scxml").read_text(encoding="utf-8")
BOTH = pytest.mark.parametrize(
    ("name", "text"), [("m.uml", ROOM), ("m.scxml", KETTLE)], ids=["xmi", "scxml"]
)


def read(folder, name, data):
    (folder / name).write_bytes(data.encode() if isinstance(data, str) else data)
    return read_file(folder / name)


def with_doctype(text, declarations):
    head, rest = text.split("\n", 1)
    return f"{head}\n<!DOCTYPE model {declarations}>\n" + rest.replace('name="', 'name="&last;', 1)


@BOTH
def test_a_truncated_file_is_an_error_at_its_end(tmp_path, name, text):
    cut = text[: len(text) // 2]
    (error,) = read(tmp_path, name, cut).findings
    assert (error.rule, error.span.line) == ("input", cut.count("\n") + 1)
    assert error.message.startswith("the file is not well-formed XML")
    assert "cut short" in error.help


@BOTH
@pytest.mark.parametrize("levels", [0, 12])
def test_entities_are_refused(tmp_path, name, text, levels):
    chain = "".join(f'<!ENTITY e{n + 1} "{f"&e{n};" * 10}">' for n in range(levels))
    bomb = with_doctype(text, f'[<!ENTITY e0 "ha">{chain}<!ENTITY last "&e{levels};">]')
    document = read(tmp_path, name, bomb)
    assert ["XML entities" in found.message for found in document.findings] == [True]
    assert not document.machines


@BOTH
def test_a_dtd_in_another_file_is_not_loaded(tmp_path, name, text):
    (tmp_path / "names.dtd").write_text('<!ENTITY last "private">')
    document = read(tmp_path, name, with_doctype(text, f'SYSTEM "{tmp_path}/names.dtd"'))
    assert ["XML entities" in found.message for found in document.findings] == [True]


@BOTH
@pytest.mark.parametrize("encoding", ["UTF-8", "UTF-16", "windows-1252"])
def test_encodings_and_line_ends_change_nothing(tmp_path, name, text, encoding):
    text = text.replace("Comfortable", "Gemütlich").replace("Idle", "Müßig")
    plain = read(tmp_path, name, text)
    saved = read(
        tmp_path, name, text.replace("UTF-8", encoding).replace("\n", "\r\n").encode(encoding)
    )
    assert saved.machines == plain.machines
    assert saved.text == plain.text.replace("UTF-8", encoding)


@BOTH
def test_a_file_named_xml_is_read_as_what_it_is(tmp_path, name, text):
    assert [m.counts for m in read(tmp_path, "m.xml", text).machines] == [
        read(tmp_path, name, text).machines[0].counts
    ]


@pytest.mark.parametrize("text", ["<project><state/></project>", "<project><unclosed>", ""])
def test_other_xml_is_passed_over(tmp_path, text):
    document = read(tmp_path, "pom.xml", text)
    assert (document.findings, document.machines) == ([], [])


def test_uml_1_is_refused_with_advice(tmp_path):
    old = '<XMI xmi.version="1.2" xmlns:UML="urn:uml"><UML:StateMachine/></XMI>'
    assert [found.help for found in read(tmp_path, "m.xmi", old).findings] == [
        "export it as XMI 2.1 or later"
    ]


def test_nesting_has_a_limit(tmp_path):
    (error,) = read(
        tmp_path, "m.scxml", "<scxml>" + "<state>" * 300 + "</state>" * 300 + "</scxml>"
    ).findings
    assert error.message == "elements are nested more than 256 deep"


@pytest.mark.parametrize("before", [0, 70_000])
def test_a_span_is_where_the_tag_opens_however_long_the_file(before):
    lines = ["<a>", *["<b/>"] * before, "  <b", '    x="1"/>', "<b>", "", "</b>", "<b/>", "</a>"]
    xml = XmlFile("f", "\n".join(lines).encode())
    places = [xml.span(element, "")[1:3] for element in xml.root[before:]]
    assert places == [(before + 2, 3), (before + 4, 1), (before + 7, 1)]


def test_xmi_of_another_language_is_passed_over(tmp_path):
    other = (
        '<fsm:Model xmlns:fsm="urn:fsm" xmlns:xmi="urn:XMI"><transition target="a"/></fsm:Model>'
    )
    document = read(tmp_path, "m.xmi", other)
    assert (document.findings, document.machines) == ([], [])
