"""The machines and interactions of an XMI file. One that cannot be read spares the others."""

import re
from collections.abc import Iterator
from contextlib import contextmanager

from invcheck.model.document import Document
from invcheck.model.findings import bad_input
from invcheck.model.source import InputError
from invcheck.notations.xmi.classes import Classes
from invcheck.notations.xmi.contents import contents_of_machines
from invcheck.notations.xmi.export import Export, nearest_name, unique
from invcheck.notations.xmi.interactions import InteractionReader
from invcheck.notations.xmi.machines import read_machine
from invcheck.notations.xmi.ordering import drawn_places

_HEAD = 2**16
_XMI_NAMESPACE = re.compile(rb"xmlns:(?:xmi|uml)\b|<XMI\b|:\0x\0m\0i")


def read(document: Document, data: bytes) -> None:
    if document.file.lower().endswith(".xml") and not _XMI_NAMESPACE.search(data[:_HEAD]):
        return
    document.text = data.decode(errors="replace")
    export = Export(document.file, data, {}, document.findings)
    document.text = export.text
    if not export.uml_prefixes:
        return
    _refuse_uml_1(export)
    classes = Classes(export)
    for item, contents in contents_of_machines(export).items():
        with _sparing_others(document, classes.machine_name(item)):
            if machine := read_machine(item, contents, classes):
                document.machines.append(machine)
    taken: dict[str, int] = {}
    titles = {item: unique(nearest_name(item), taken) for item in export.all("Interaction")}
    drawn = drawn_places(export) if titles else {}
    for item, title in titles.items():
        with _sparing_others(document, title):
            scenario = InteractionReader(item, titles, drawn, classes).result()
            if any(scenario.counts):
                document.scenarios.append(scenario)
    document.enums += (e for e in classes.enums.values() if e.span.file == document.file)


def _refuse_uml_1(export: Export) -> None:
    version = export.root.get("xmi.version")
    if version and (export.all("StateMachine") or export.all("Interaction")):
        message = f"this is XMI {version}, for UML 1, which invcheck does not read"
        raise InputError(export.span(export.root, ""), message, "export it as XMI 2.1 or later")


@contextmanager
def _sparing_others(document: Document, name: str) -> Iterator[None]:
    try:
        yield
    except InputError as error:
        document.findings.append(bad_input(error))
        document.broken.append(name)
