import json

from invcheck.cli.main import run
from invcheck.model.resolve import resolve
from invcheck.notations.files import read_paths


def saved(folder, body, attributes="", **data):
    """A chart whose data model has the `data`, each with its first value or none."""
    listed = "".join(f'<data id="{name}" expr="{value}"/>' for name, value in data.items())
    path = folder / "chart.scxml"
    head = f'<scxml xmlns="http://www.w3.org/2005/07/scxml" {attributes}>'
    path.write_text(f"{head}\n<datamodel>{listed}</datamodel>\n{body}\n</scxml>", encoding="utf-8")
    return path


def load(folder, body, attributes="", **data):
    return resolve(read_paths([saved(folder, body, attributes, **data)]))


def simulated(capsys, path, events=""):
    """The steps of `invcheck simulate`."""
    run(["simulate", str(path), f"--events={events}", "--format", "json"])
    return json.loads(capsys.readouterr().out)["steps"]
