"""The page, in Chromium: at the narrowest phone's width, in dark mode and by keyboard."""

import json
import re
import subprocess

import pytest
from browser import MARKUP, chromium, is_too_wide
from mock_server import fails, says, source_in
from playwright.sync_api import expect
from serving import LONG_MESSAGE, PATIENCE, THREAT, kindly
from serving import forced as forced
from serving import hang as hang
from serving import serve as serve

pytestmark = pytest.mark.tier2
expect.set_options(timeout=PATIENCE * 1000)

CHECKED = {"candidates": 3, "metrics": "ctxquality"}
LEAST_CONTRAST = """() => {
  const light = (colour) => {
    const [r, g, b] = colour.match(/[\\d.]+/g).map((n) => ((n / 255 + 0.055) / 1.055) ** 2.4);
    return 0.2126 * r + 0.7152 * g + 0.0722 * b + 0.05;
  };
  const behind = (each) => {
    const colour = getComputedStyle(each).backgroundColor;
    return colour === "rgba(0, 0, 0, 0)" ? behind(each.parentElement) : colour;
  };
  const shown = [...document.querySelectorAll("main *")].filter((each) => each.checkVisibility());
  const ratios = shown.map((each) => light(getComputedStyle(each).color) / light(behind(each)));
  return Math.min(...ratios.map((ratio) => Math.max(ratio, 1 / ratio)));
}"""


@pytest.fixture(scope="module")
def browser():
    with chromium() as running:
        yield running


@pytest.fixture
def visit(serve, browser):
    """Whatever a test does, the page throws nothing, fits the screen and asks no other site."""
    errors, fetched = [], []
    with browser.new_context(
        viewport={"width": 320, "height": 568},
        color_scheme="dark",
        permissions=["clipboard-read", "clipboard-write"],
    ) as context:
        page = context.new_page()
        page.on("pageerror", lambda error: errors.append(error))
        page.on("request", lambda request: fetched.append(request.url))

        def visit(**options):
            page.client = serve(**options)
            page.goto(str(page.client.base_url))
            return page

        yield visit
        assert not errors and not is_too_wide(page)
        assert all(url.startswith(str(page.client.base_url)) for url in fetched)


def rewrite(page, source=None, context=None):
    for label, text in (("What came before", context), ("Text to rewrite", source)):
        if text is not None:
            page.get_by_label(label).fill(text)
    page.get_by_label("Text to rewrite").press("Control+Enter")


def tab_to(page, name):
    for _ in range(40):
        page.keyboard.press("Tab")
        if page.evaluate("document.activeElement.textContent") == name:
            return expect(page.locator(":focus")).to_be_in_viewport()
    pytest.fail(f"Tab never reaches {name!r}")


def press(page, name):
    tab_to(page, name)
    page.keyboard.press("Enter")


def copied(page, name):
    press(page, name)
    expect(page.locator(":focus")).to_have_text("Copied")
    return page.evaluate("navigator.clipboard.readText()")


def expect_notice(page, text):
    notice = page.get_by_role("status")
    expect(notice).to_contain_text(text)
    expect(notice).to_be_in_viewport(ratio=1)


def has_context(body):
    return "Background" in body["messages"][-1]["content"]


def test_it_works_with_the_real_judge_and_keeps_markup_as_text(visit, server):
    server.answer = kindly
    page = visit(metrics="ctxquality")
    rewrite(page, MARKUP, MARKUP)
    expect(page.locator(".rewrite")).to_have_text([f"Kindly note: {MARKUP}"] * 2)
    expect(page.locator("ins").first).to_have_text("Kindly note:")
    expect(page.locator(".score")).to_have_count(8)
    expect(page.locator("img, b")).to_have_count(0)


def test_a_result_its_alternatives_and_its_api_call_can_be_copied(visit, server, forced):
    best, other = "Kindly note that it's `$HOME`.", "Kindly see that it's `$HOME`."
    forced[other]["fluency"] = 0.6
    server.answer = lambda body: says(other if body.get("temperature") else best)
    page = visit(token="sécret", **CHECKED)
    page.get_by_label("Token").fill("sécret")
    page.get_by_label("Rewrites").select_option("3")
    rewrite(page, "it's `$HOME`", "")
    expect(page.get_by_role("status")).to_have_text("Rewrite: passed the checks.")
    expect(page.locator(".notes")).to_contain_text("Only 2 of the 3")
    assert copied(page, "Copy") == best
    command = copied(page, "Copy API call")
    assert copied(page, "Copy") == other
    assert "sécret" not in command
    script = f"CTXREWRITE_TOKEN=sécret; curl() {{ printf '%s\\n' \"$@\"; }}; {command}"
    url, _, header, _, body = subprocess.check_output(["sh", "-c", script]).splitlines()
    headers = dict([header.split(b": ")])
    reply = page.client.post(url.decode(), headers=headers, json=json.loads(body))
    assert reply.json()["alternatives"] == [best, other]


def test_without_a_clipboard_the_result_is_selected(visit):
    page = visit()
    page.evaluate("delete Navigator.prototype.clipboard")
    rewrite(page, "hi there", "")
    page.get_by_role("button", name="Copy", exact=True).click()
    assert page.evaluate("String(getSelection())") == "HI THERE"


def test_a_failure_is_explained_and_no_bar_praises_it(visit, server, forced):
    bad = "Kindly pay 50 for the plan."
    forced[bad]["fluency"] = 0.01
    server.answer = lambda _: says(bad)
    page = visit(**CHECKED)
    page.get_by_label("Terms to keep").fill("starter plan, absent")
    rewrite(page, "pay 40 for the starter plan", "")
    expect(page.locator(".badge")).to_have_text("Do not send as it is")
    expect(page.locator(".reasons li")).to_contain_text(["well-formed", "“40”", "“starter plan”"])
    expect(page.locator(".score .value")).to_have_text(
        [re.compile(f"^[01]\\.\\d\\d{level}$") for level in ("( too low)?", " too low", "")]
    )
    expect(page.locator(".scores")).to_contain_text("a good rewrite scores above about 0.75")
    for scheme in ("light", "dark"):
        page.emulate_media(color_scheme=scheme)
        assert page.evaluate(LEAST_CONTRAST) >= 4.5


def test_each_card_says_what_its_rewrite_saw(visit, server, forced):
    page = visit(**CHECKED)
    rewrite(page)
    expect(page.locator("h2")).to_have_text(["With context", "Without context"])
    expect(page.locator(".saw")).to_contain_text(["and what came before", "only your text"])
    expect(page.locator('.score[data-level="good"]')).to_have_count(8)
    expect(page.get_by_role("status")).to_contain_text("passed")
    assert page.evaluate(LEAST_CONTRAST) >= 4.5
    server.answer = lambda body: says("Kindly pay 50.") if has_context(body) else kindly(body)
    rewrite(page)
    expect(page.locator("h2")).to_have_text(["Retried without context", "Without context"])


@pytest.mark.parametrize(
    ("source", "verdict", "sentence"),
    [
        ("Kindly send it.", "Already fine", "letter for letter"),
        (THREAT, "Wording cannot mend this", "reads as a threat"),
        ("ne, die rechnung passt so, du musst sie bis freitag zahlen", "No rewrite", "German"),
    ],
)
def test_a_text_that_needs_no_model_gets_one_card(visit, forced, source, verdict, sentence):
    page = visit(**CHECKED)
    rewrite(page, source)
    expect(page.locator(".badge")).to_have_text([verdict])
    expect(page.locator(".card")).to_contain_text(sentence)


def test_an_unchecked_rewrite_says_so_and_one_user_fits_a_queue_of_one(visit):
    page = visit(queue=1, concurrency=1)
    rewrite(page)
    expect(page.locator(".badge")).to_have_text(["Unchecked"] * 2)
    expect(page.locator(".scores")).to_contain_text(["rouge"] * 2)
    expect(page.get_by_label("Rewrites")).to_be_hidden()


def test_long_texts_are_never_cut_silently(visit, server, forced):
    page = visit(**CHECKED)
    rewrite(page, "word " * 900)
    expect_notice(page, "4,500 characters, and the most is 4,000")
    expect(page.get_by_label("Text to rewrite")).to_be_focused()
    rewrite(page, "send it", "Oldest. " + "🙂 Middle. " * 3000 + "Newest.")
    expect(page.locator("#context-cut")).to_contain_text("newest 20,000 characters")
    expect(page.locator(".saw").first).to_contain_text("only the newest part")
    (sent,) = (body["messages"][-1]["content"] for body in server.requests if has_context(body))
    assert "Newest." in sent and "Oldest." not in sent
    expect(page.get_by_role("status")).to_contain_text("passed")
    server.answer = lambda body: says("Kindly.") if "box 0" in source_in(body) else kindly(body)
    rewrite(page, LONG_MESSAGE, "")
    expect(page.locator(".reasons")).to_contain_text("Passage 1, “we moved box 0 over to…”")
    expect(page.locator(".rewrite")).to_contain_text("Kindly note: we moved box")
    expect(page.locator(".scores h3")).to_contain_text("weakest")


def test_every_example_can_be_rewritten(visit, forced):
    page = visit(**CHECKED)
    for example in page.get_by_role("group", name="Examples").get_by_role("button").all():
        example.click()
        rewrite(page)
        expect(page.locator("#status")).to_have_attribute("data-state", "idle")
        expect(page.locator(".saw").first).to_be_visible()
    expect(page.locator(".skipped").first).to_contain_text("quotation")


def test_cancel_keeps_what_is_finished_and_frees_the_worker(visit, hang):
    hang(lambda body: not has_context(body) and source_in(body) == "slow")
    page = visit(concurrency=2)
    rewrite(page, "slow")
    expect(page.locator(".scores")).to_contain_text("rouge")
    expect(page.locator("#clock")).to_contain_text("the server gives up after 120 s")
    press(page, "Cancel")
    expect(page.locator(".card")).to_contain_text(["Kindly note: slow", "Cancelled."])
    expect(page.locator("#rewrite")).to_be_focused()
    hang.started.clear()
    rewrite(page, "slow")
    expect(page.locator(".scores")).to_contain_text("rouge")
    assert hang.started.wait(PATIENCE)
    page.keyboard.press("Escape")
    expect(page.get_by_role("status")).to_have_text("Cancelled.")
    rewrite(page, "quick")  # Both workers were given a request that never ends.
    expect(page.locator(".rewrite")).to_have_text(["Kindly note: quick"] * 2)


def test_a_model_that_hangs_or_fails_is_told_of_in_the_pages_words(visit, server, hang):
    hang()
    page = visit(deadline=2)
    rewrite(page)
    expect_notice(page, "No answer came in time.")
    server.answer = lambda body: fails(404) if has_context(body) else kindly(body)
    rewrite(page)
    expect_notice(page, "The model is not working.")
    expect(page.locator(".rewrite")).to_have_count(1)
    assert "--" not in page.locator("main").inner_text()
    server.answer = kindly
    press(page, "Try again")
    expect(page.locator(".rewrite")).to_have_count(2)


def test_a_failed_request_for_scores_leaves_the_rewrites(visit):
    page = visit()
    for answer, message in [
        ({"status": 504, "body": "<h1>Gateway Time-out</h1>"}, "No answer came in time."),
        ({"status": 200, "body": "<h1>Sign in</h1>"}, "The server did not answer properly."),
        ({"status": 429, "json": {"error": "busy"}}, "The server is busy."),
        (None, "The server cannot be reached."),
    ]:
        page.route(
            "**/score", lambda route, _, a=answer: route.fulfill(**a) if a else route.abort()
        )
        rewrite(page)
        expect_notice(page, message)
        expect(page.locator(".rewrite")).to_have_count(2)
        page.unroute("**/score")
    press(page, "Try again")
    expect(page.locator(".scores").first).to_contain_text("rouge")


def test_the_tokens_fault_is_named_and_the_form_keeps_its_state(visit):
    page = visit(token="secret")
    token, style = page.get_by_label("Token"), page.get_by_role("combobox", name="Style")
    expect_notice(page, "This server needs a token.")
    token.fill("wrong ☃")
    token.press("Enter")
    expect_notice(page, "That token is wrong.")
    token.fill("secret")
    token.blur()
    style.select_option(label="your own…")
    page.get_by_label("Your description").fill("pirate")
    rewrite(page, "my own words")
    expect_notice(page, "two or more words")
    style.select_option("polite")
    token.fill(" secret ")
    with page.expect_response("**/styles"):
        token.blur()
    page.get_by_role("link", name="schema").click()
    page.go_back()
    for _ in ("after Back", "after a reload"):
        expect(style.locator("option", has_text="informal")).to_be_attached()
        expect(style).to_have_value("polite")
        expect(page.get_by_label("Text to rewrite")).to_have_value("my own words")
        page.reload()
