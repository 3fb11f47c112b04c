"""The rating site in a process of its own, with simulated raters."""

import random
import re
import subprocess
import sys
import threading
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, suppress
from functools import partial
from types import SimpleNamespace

import httpx
import pytest
from browser import MARKUP, PHONE, chromium, is_too_wide
from playwright.sync_api import expect
from simulation import DIMENSIONS, rewrites

from ctxrewrite import Study, analyze_judgments, correlate_judgments, create_study

client = partial(httpx.Client, follow_redirects=True, trust_env=False, verify=False, timeout=60)


@pytest.fixture
def site(tmp_path):
    with ExitStack() as stack:

        def site(rows, **options):
            create_study(rows, tmp_path / "s.db", **{"qualification": False, **options}).close()
            command = [sys.executable, "-m", "ctxrewrite", "study", "serve", "s.db", "--port=0"]
            process = subprocess.Popen(command, cwd=tmp_path, stdout=subprocess.PIPE, text=True)
            stack.enter_context(process)
            stack.callback(process.kill)
            join, owner = (process.stdout.readline().split()[-1] for _ in range(2))
            study = stack.enter_context(Study(tmp_path / "s.db"))
            return SimpleNamespace(join=join, owner=owner, process=process, study=study)

        yield site


def joined(rater, site, name):
    return rater.post(site.join, params={"PROLIFIC_PID": name}, data={"consent": "yes"})


def rate_all(site, name, prefers_ours, on_saved=lambda *_: None):
    """A simulated rater, who sees only the page and then tries to change each answer."""
    with client() as rater:
        page = joined(rater, site, name)
        while action := re.search(r'action="(.+?)"', page.text):
            first, example = re.search(r"(Good|Poor) rewrite (\d+)", page.text).groups()
            side = "a" if (first == "Good") == prefers_ours(int(example)) else "b"
            for answer in (side, "tie"):
                sent = rater.post(
                    page.url.join(action[1]),
                    data=dict.fromkeys(DIMENSIONS, answer),
                    follow_redirects=False,
                )
                assert sent.status_code == (303 if answer == side else 409)
                on_saved(name, example)
            page = rater.get(page.url)


def test_fifty_raters_at_once_fill_each_pair_exactly_and_their_preference_is_recovered(site):
    served = site(rewrites(40), pairs_per_rater=4)

    def rater(number):
        slips = random.Random(number)
        rate_all(served, f"r{number}", lambda n: (n % 4 > 0) != (n < 4 and slips.random() < 0.2))

    with ThreadPoolExecutor(50) as raters:
        list(raters.map(rater, range(50)))
    judgments = served.study.judgments()
    assert set(Counter((row["id"], row["dimension"]) for row in judgments).values()) == {3}
    assert len({(row["id"], row["rater"]) for row in judgments}) == 120
    assert "tie" not in {row["choice"] for row in judgments}
    assert 0.25 < sum(row["shown_first"] == "a" for row in judgments) / 600 < 0.75
    fit = analyze_judgments(judgments)[-1]
    assert (fit["win"], fit["p"] < 0.05) == (pytest.approx(0.75, abs=0.08), True)
    scores = [r | {"fit": (int(r["id"]) % 4 > 0) == (r["system"] == "ours")} for r in rewrites(40)]
    assert correlate_judgments(scores, judgments)[0]["accuracy"] >= 0.9


def test_every_acknowledged_answer_survives_kill_9(site):
    served, saved, enough = site(rewrites(200)), set(), threading.Event()

    def on_saved(*answer):
        saved.add(answer)
        if len(saved) >= 30:
            enough.set()

    def rater(number):
        with suppress(httpx.TransportError):
            rate_all(served, f"r{number}", bool, on_saved)

    with ThreadPoolExecutor(8) as raters:
        running = raters.map(rater, range(8))
        assert enough.wait(60)
        served.process.kill()
        list(running)
    kept = Counter((row["rater"], row["id"]) for row in served.study.judgments())
    assert saved <= set(kept)
    assert set(kept.values()) == {5}


def test_a_rater_is_blind_and_reaches_only_their_own_pages(site):
    served = site(rewrites(1), raters_per_pair=20)
    with client() as rater, client() as other:
        assert rater.post(served.join).status_code == 400
        page = joined(rater, served, "first")
        assert rater.get(served.join).url == page.url
        assert joined(other, served, "first").status_code == 409
        token, invitation = (link.rpartition("/")[2] for link in (page.url.path, served.join))
        for path in (
            f"/owner/{token}",
            f"/owner/{invitation}/judgments.csv",
            f"/rate/{invitation}",
            "/join/x",
            "/",
        ):
            assert rater.get(page.url.join(path)).status_code == 404
        assert rater.post(f"{page.url}/pairs/1", data={"fit": "a"}).status_code == 400
        assert "first" in rater.get(served.owner).text
        assert rater.get(f"{served.owner}/judgments.csv").text.startswith('"id","system_a"')
        pages = [joined(other, served, f"r{n}").text for n in range(19)]
    assert {re.search("Good|Poor", text)[0] for text in pages} == {"Good", "Poor"}
    assert len({re.sub(r"Good|Poor|/rate/[\w-]+", "", text) for text in pages}) == 1
    assert not re.search(r"\b(ours|theirs)\b", pages[0])


@pytest.mark.tier2
def test_a_rater_goes_from_consent_to_the_completion_code_in_chromium(site, tmp_path):
    served = site(
        [r | {"context": MARKUP} for r in rewrites(3)], qualification=True, completion_code="C0DE"
    )
    right = {
        getattr(t.pair, f"rewrite_{t.answers['style']}") for t in served.study.trials["formality"]
    }

    def started(browser, name):
        page = browser.new_context(viewport=PHONE).new_page()
        page.goto(f"{served.join}?PROLIFIC_PID={name}")
        expect(page.get_by_text("Content warning")).to_be_visible()
        page.get_by_label("I am 18").check()
        page.get_by_role("button", name="Start").dblclick()
        expect(page.get_by_role("heading", name="A short test")).to_be_visible()
        return page

    def answer(page, keys):
        page.wait_for_load_state()
        assert not is_too_wide(page)
        page.keyboard.type(keys)
        page.keyboard.press("Enter")

    with chromium() as browser:
        page = started(browser, "careless")
        answer(page, "t" * 6)
        expect(page.locator("main")).to_contain_text("did not qualify for this study")
        page.reload()
        expect(page.locator("main")).to_contain_text("return your submission")
        expect(page.get_by_text("C0DE")).to_have_count(0)

        page = started(browser, "careful")
        firsts = page.locator(".rewrite").all_inner_texts()[::2]
        answer(page, "".join("aa" if text in right else "bb" for text in firsts))
        expect(page.get_by_text("Pair 1 of 3")).to_be_visible()
        expect(page.locator(".text").first).to_have_text(MARKUP)
        answer(page, "tttta")
        expect(page.get_by_text("Pair 2 of 3")).to_be_visible()
        before = page.locator(".rewrite").all_inner_texts()
        page.reload()
        page.close()
        page = page.context.new_page()
        page.goto(served.join)
        expect(page.locator(".rewrite")).to_have_text(before)
        page.get_by_role("button", name="Skip").click()
        expect(page.get_by_text("Pair 2 of 2")).to_be_visible()
        answer(page, "bbbbb")
        expect(page.get_by_text("C0DE")).to_be_visible()
        expect(page.get_by_role("link", name="Complete on Prolific")).to_be_visible()
        page.screenshot(path=tmp_path / "finished.png")
        page.goto(served.owner)
        page.get_by_role("button", name="Exclude").first.click()
        expect(page.get_by_text("careless: excluded")).to_be_visible()
        assert not is_too_wide(page)
        page.screenshot(path=tmp_path / "owner.png")
    choices = [row["choice"] for row in served.study.judgments() if row["rater"] == "careful"]
    assert (len(choices), choices.count("tie")) == (10, 4)


# Whether an element's top and bottom, just inside its box, are what a finger there would touch.
IS_IN_SIGHT = """(element) => {
  const box = element.getBoundingClientRect(), x = (box.left + box.right) / 2;
  const isSeen = (y) => element.contains(document.elementFromPoint(x, y));
  return isSeen(box.top + 3) && isSeen(box.bottom - 3);
}"""


@pytest.mark.tier2
def test_on_a_phone_nothing_is_hidden_and_a_double_click_skips_one_pair(site, tmp_path):
    opening = "Having read the whole of your thoughtful proposal with care, " * 3
    texts = {"0": "I have read your proposal, and ", "1": opening + "in the end, and overall, "}
    rows = [
        row | {"rewrite": texts.get(row["id"], "") + ending, "source": f"source {row['id']}"}
        for row, ending in zip(rewrites(4), ["I accept it.", "I reject it."] * 4, strict=True)
    ]
    served = site(rows)
    with chromium() as browser:
        page = browser.new_page(viewport=PHONE)
        page.clock.install(time=0)
        page.clock.pause_at(1)
        page.goto(served.join)
        page.get_by_label("I am 18").check()
        page.get_by_role("button", name="Start").click()
        for left in (4, 3, 2, 1):
            expect(page.get_by_text(f"Pair 1 of {left}")).to_be_visible()
            page.wait_for_load_state()
            for rewrite in page.locator(".rewrite").all():
                rewrite.scroll_into_view_if_needed()
                assert rewrite.evaluate(IS_IN_SIGHT)
            page.screenshot(path=tmp_path / f"texts{left}.png")
            missed, *others = page.locator(".question").all()
            for question in others:
                question.get_by_label("Tie").check()
            page.get_by_role("button", name="Submit").click()
            assert missed.evaluate(IS_IN_SIGHT)
            page.screenshot(path=tmp_path / f"missed{left}.png")
            page.clock.run_for(1000)
            with page.expect_navigation():
                page.get_by_role("button", name="Skip").click()
            # The second click, as it comes when the next page is quicker than the finger.
            page.evaluate("document.querySelector('[name=skip]')?.click()")
        expect(page.get_by_text("no pairs left")).to_be_visible()
