"""The report in Chromium: on a phone, in the dark, on paper, and its browser of examples."""

import re
import subprocess

import pytest
from browser import MARKUP, PHONE, chromium, is_too_wide
from playwright.sync_api import expect
from simulation import scores, simulated_judgments

from ctxrewrite import write_report

pytestmark = pytest.mark.tier2

SYSTEMS = ["ours", "theirs", "SmolLM2-1.7B-Instruct/random-context"]
METRICS = [
    "ctxquality",
    "meaning",
    "rouge",
    "meteor",
    "bertscore",
    "sbert",
    "smatch",
    "bleu",
    "chrf",
]


@pytest.fixture(scope="module")
def browser():
    with chromium() as running:
        yield running


@pytest.fixture(scope="module")
def report(tmp_path_factory):
    rows = scores()
    rows += [row | {"system": SYSTEMS[2], "rouge": row["nsp"] / 4} for row in rows[1::2]]
    rows = [row | {m: row["rouge"] + n / 20 for n, m in enumerate(METRICS)} for row in rows]
    rows[2] |= {"status": "unverified", "reasons": ["name-lost"], "context": "Is it ready?"}
    rows[3] |= {"status": "failed", "rewrite": None, "meaning": None}
    path = tmp_path_factory.mktemp("report") / "report.html"
    write_report(rows, path, judgments=simulated_judgments(40))
    return path


def opened(browser, path, **options):
    page = browser.new_page(**options)
    page.goto(path.as_uri())
    return page


def luminance(colour):
    channels = [float(each) for each in re.findall(r"[\d.]+", colour)[:3]]
    red, green, blue = ((each / (255 if "rgb(" in colour else 1)) ** 2.2 for each in channels)
    return 0.2126 * red + 0.7152 * green + 0.0722 * blue


@pytest.mark.parametrize("scheme", ["light", "dark"])
def test_on_a_phone_the_answer_comes_first_and_scores_are_legible(scheme, browser, report):
    page = opened(browser, report, viewport=PHONE, color_scheme=scheme)
    expect(page.locator("#verdict strong")).to_be_in_viewport(ratio=1)
    page.screenshot(path=report.with_name(f"{scheme}.png"), full_page=True)
    assert not is_too_wide(page)
    of_system = page.locator(".heat tbody tr").nth(2)
    of_system.scroll_into_view_if_needed()
    for cell in of_system.locator("th, td").all():
        expect(cell).to_be_in_viewport(ratio=0.99)
    expect(of_system.get_by_text("ctxquality")).to_be_visible()

    best = page.locator(".heat td").first
    ink, ground = best.evaluate(
        "(td) => [getComputedStyle(td.querySelector('small')).color,"
        "getComputedStyle(td).backgroundColor]"
    )
    _, green, _ = channels = [float(each) for each in re.findall(r"[\d.]+", ground)]
    darker, lighter = sorted(map(luminance, (ink, ground)))
    assert (green, (lighter + 0.05) / (darker + 0.05) > 4.5) == (max(channels), True)
    expect(page.get_by_text("Greener is better")).to_be_visible()


def test_on_a4_every_column_and_section_is_printed(browser, report):
    page, pdf = opened(browser, report, color_scheme="dark"), report.with_suffix(".pdf")
    cells = page.locator(".heat.stacks td small").all_text_contents()
    page.pdf(path=pdf, format="A4")
    text = subprocess.check_output(["pdftotext", "-raw", pdf, "-"], text=True)
    assert [each for each in cells if each not in text] == []
    assert text.count("Paired tests") == text.count("The first system minus") == 3
    assert all(said in text for said in ("raw", "rater 3", "@inproceedings"))


def test_one_click_compares_systems_and_back_restores_the_controls(browser, report):
    page = opened(browser, report, viewport=PHONE)
    page.get_by_label("Task").select_option("toxicity")
    expect(page.locator("#place")).to_have_text("1 to 24 of 60")
    page.get_by_label("Find").fill("name-lost")
    expect(page.locator("#rows .notes")).to_have_text(["unverified, name-lost"])
    page.get_by_role("link", name="Compare systems").click()
    expect(page.locator(".rivals > div > strong")).to_have_text(SYSTEMS)
    expect(page.locator("#place")).to_have_text("1 to 1 of 1")  # Not 10 to 19 as well.
    assert not is_too_wide(page)
    page.screenshot(path=report.with_name("rivals.png"))
    page.go_back()
    expect(page.get_by_label("Task")).to_have_value("toxicity")
    expect(page.get_by_label("Find")).to_have_value("name-lost")
    expect(page.get_by_label("Exact id")).to_have_value("")
    expect(page.locator("#rows .notes")).to_have_text(["unverified, name-lost"])
    page.set_viewport_size({"width": 1200, "height": 900})
    page.screenshot(path=report.with_name("wide.png"), full_page=True)


def test_the_page_sorts_20000_rows_and_keeps_markup_as_text(browser, tmp_path):
    rows = scores(10_000)
    rows[4321] |= {"rewrite": MARKUP, "context": MARKUP, "rouge": 0.99}
    write_report(rows, tmp_path / "r.html", title=MARKUP, metrics="rouge")
    page, events = browser.new_page(viewport=PHONE), []
    page.on("request", lambda request: events.append(request.url))
    page.on("pageerror", events.append)
    page.goto((tmp_path / "r.html").as_uri())
    expect(page.locator("#place")).to_have_text("1 to 24 of 20000")
    page.get_by_label("Sort by").select_option(label="rouge")
    page.get_by_label("Order").select_option(label="highest first")
    expect(page.locator("[data-label=rewrite]").first).to_have_text(MARKUP)
    expect(page.locator("img, b")).to_have_count(0)
    page.get_by_label("Find").fill("please say 9999")
    expect(page.locator("#rows ins")).to_have_text(["please", "please"])
    assert not is_too_wide(page)
    assert events == [(tmp_path / "r.html").as_uri()]
