import pytest
from lxml import html

from tests.report.support import NASTY, ROOM, ROOT, invcheck, nasty_model, report

DOOR = """\
machine Door {
  state Shut, Open, Locked
  [*] -> Shut
  Shut -> Open : push
  Shut -> Locked : lock
  Open -> Shut : pull
}
scenario Visit {
  lifeline guest
  lifeline door: Door
  %s
}
"""


def page(folder, *options, **model):
    return html.fromstring(report(folder, "html", *options, **model).out)


def texts(root, path):
    return [element.text_content() for element in root.xpath(path)]


def zones(root):
    return texts(root, "//g[starts-with(@class, 'zone')]/text")


def test_the_published_page_is_current():
    made = invcheck(ROOT, "check", "specs/room.inv", "--isolated", "--format", "html").out
    published = (ROOT / "reports/room.html").read_text(encoding="utf-8")
    same = published == made
    assert same, "run `invcheck check specs/room.inv --format html -o reports/room.html`"


def test_zones_and_verdicts_are_named_as_well_as_coloured(tmp_path):
    root = page(tmp_path)
    assert zones(root) == ["Mild", "Harsh"]
    assert texts(root, "//g[starts-with(@class, 'invariant')]") == ["✓{x > 5}", "✗{x > 30}"]
    assert texts(root, "//g[contains(@class, 'unchecked')]") == ["look"]


def test_every_link_has_its_target(tmp_path):
    root = page(tmp_path)
    targets = [root.get_element_by_id(link[1:]) for link in root.xpath("//figure//a/@href")]
    kinds = [target.findtext("summary/small") for target in targets]
    error = "state-invariant · line 16"
    assert kinds == ["proved by zone · line 14", error, error, "unknown-message · line 17"]


def test_each_operand_begins_in_the_zone_before_the_fragment(tmp_path):
    body = "alt {\n guest -> door : push\n} else {\n guest -> door : lock\n}"
    *operands, after = zones(page(tmp_path, model=DOOR % body))
    assert operands == ["Shut", "Open", "Shut", "Locked"]
    assert set(after.split(" or ")) == {"Open", "Locked"}


def test_a_scenario_that_is_referred_to_twice_has_its_zones_twice(tmp_path):
    inner = "scenario Look {\n lifeline guest\n lifeline door: Door\n guest -> door : look\n}"
    model = DOOR % "ref Look\n guest -> door : push\n ref Look" + inner
    assert zones(page(tmp_path, model=model))[:3] == ["Shut", "Open"]


def test_a_refused_message_is_marked(tmp_path):
    root = page(tmp_path, model=DOOR % "guest -> door : pull")
    assert texts(root, "//g[@class='message call error']") == ["pull"]
    assert texts(root, "//a[@class='badge error']/text") == ["✗"]


def test_a_hidden_finding_leaves_its_verdict(tmp_path):
    root = page(tmp_path, "--ignore", "state-invariant")
    assert texts(root, "//details[@class='entry error']/summary/small") == ["violated · line 16"]


def test_bad_input_is_shown(tmp_path):
    root = page(tmp_path, model=ROOM.replace("-> Harsh", "-> Hrash"))
    assert texts(root, "//strong[contains(@class, 'outcome')]") == ["✗ Input errors"]
    assert texts(root, "//mark") == ["Hrash"]


def test_every_kind_of_statement_lies_inside_the_picture(tmp_path):
    body = """lifeline job
      given door: Shut
      var n: int = 1
      -> guest : aFoundMessageWithALongName
      create job
      loop (1, *) ["a guard that is a good deal wider than everything that it holds"] {
        job ->> job : aMessageToItselfWithAVeryLongNameThatMustBeBroken
        ignore ping { }
      }
      job --> : lost
      destroy job"""
    (picture,) = page(tmp_path, model=DOOR % body).xpath("//svg[@role='group']")
    left, _, width, height = map(float, picture.get("viewbox").split())
    for box in picture.iter("rect"):
        x, y, w, h = (float(box.get(name)) for name in ("x", "y", "width", "height"))
        assert left <= x <= x + w <= left + width
        assert 0 <= y <= y + h <= height
    assert "aMessageToItselfWithAVeryLong" in texts(picture, ".//text")


def test_the_deepest_nesting_is_drawn(tmp_path):
    body = "critical {\n" * 240 + "guest -> door : push\n" + "}\n" * 240
    assert report(tmp_path, "html", model=DOOR % body).out.count('class="frame"') == 240


@pytest.mark.parametrize("name", NASTY)
def test_names_stay_text(name, tmp_path):
    root = page(tmp_path, model=nasty_model(name))
    assert (len(root.xpath("//script")), root.xpath("//b")) == (1, [])
    assert {name, f"{name} state", f"{name} line", f"[{name}]"} <= set(texts(root, "//svg//text"))
