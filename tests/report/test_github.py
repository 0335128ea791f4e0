from urllib.parse import unquote

import pytest

from tests.report.support import NASTY, nasty_model, report


def commands(folder, **model):
    return [line.split("::", 2)[1:] for line in report(folder, "github", **model).out.splitlines()]


def test_each_finding_is_one_command(tmp_path):
    warning, error, note = commands(tmp_path)
    assert error[0] == "error title=state-invariant,file=room.inv,line=16,col=3,endColumn=24"
    assert error[1].startswith("room.inv:16:3: room can break `x > 30`")
    assert (warning[0].split()[0], note[0].split()[0]) == ("warning", "notice")


def test_a_file_name_cannot_add_a_property(tmp_path):
    assert "file=a%2Cline=1%3A%3Ab.inv,line=6," in commands(tmp_path, file="a,line=1::b.inv")[0][0]


@pytest.mark.parametrize("name", NASTY)
def test_names_stay_text(name, tmp_path):
    found = commands(tmp_path, model=nasty_model(name))
    assert len(found) == 2
    assert all(name in unquote(message) for _, message in found)
