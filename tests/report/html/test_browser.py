"""The page in headless Chromium."""

import re
import shutil

import pytest
from playwright.sync_api import sync_playwright

from tests.report.support import ROOM, nasty_model, report

CHROMIUM = shutil.which("chromium")
pytestmark = pytest.mark.skipif(not CHROMIUM, reason="chromium is not on PATH")


@pytest.fixture(scope="module")
def browser():
    with sync_playwright() as playwright:
        flags = ["--disable-gpu", "--disable-quic"]
        yield playwright.chromium.launch(executable_path=CHROMIUM, args=flags)


@pytest.fixture
def visit(browser, tmp_path):
    """Opens a model's page. Afterwards, it must have made no request and logged nothing."""
    file = tmp_path / "page.html"
    noise = []

    def opened(model=ROOM, **context):
        report(tmp_path, "html", "-o", file.name, model=model)
        page = browser.new_page(**context)
        page.on("request", lambda request: request.url == file.as_uri() or noise.append(request))
        for event in ("console", "pageerror", "dialog"):
            page.on(event, lambda what: noise.append(what))
        page.goto(file.as_uri())
        return page

    yield opened
    assert noise == []


def test_a_click_on_an_invariant_opens_its_values(visit):
    page = visit()
    entry = page.locator("details.error")
    assert "for example" not in entry.inner_text()
    page.locator(".invariant.error").click()
    shown = entry.inner_text()
    assert int(re.search(r"for example\s+(?:room\.)?x = (-?\d+)", shown)[1]) <= 10
    assert "✗ clause 1" in shown
    assert "turn" in entry.locator(".run").inner_text()
    assert entry.locator(".plot > svg .point").is_visible()


def test_the_keyboard_opens_and_closes_a_finding(visit):
    page = visit()
    for _ in range(12):
        page.keyboard.press("Tab")
        if page.locator("a:focus .invariant.error").count():
            break
    page.keyboard.press("Enter")
    assert page.locator("details.error .body").is_visible()
    page.keyboard.press("Space")
    assert not page.locator("details.error .body").is_visible()


def test_a_finding_opens_without_the_script(visit):
    page = visit(java_script_enabled=False)
    page.locator("details.error summary").click()
    assert page.locator("details.error .body").is_visible()


def luminance(colour):
    parts = [int(part) / 255 for part in re.findall(r"\d+", colour)]
    red, green, blue = (((part + 0.055) / 1.055) ** 2.4 for part in parts)
    return 0.2126 * red + 0.7152 * green + 0.0722 * blue + 0.05


@pytest.mark.parametrize("scheme", ["light", "dark"])
def test_text_stands_out_from_the_page(visit, scheme):
    page = visit(color_scheme=scheme)

    def style(selector, name):
        element = page.locator(selector).first
        return luminance(element.evaluate(f"element => getComputedStyle(element).{name}"))

    ground = style("section", "backgroundColor")
    assert (ground > 0.5) == (scheme == "light")
    inks = [style(text, "color") for text in ("h2", "small", ".failing strong")]
    inks += [style(text, "fill") for text in (".message text", ".proved .sign", ".gutter text")]
    assert all(max(ink, ground) / min(ink, ground) >= 4.5 for ink in inks)


def test_a_name_cannot_run_a_script(visit):
    name = "</script><img src=x onerror=alert(1)>"
    page = visit(nasty_model(name))
    assert page.locator("img").count() == 0
    assert name in page.locator("h2").first.inner_text()
