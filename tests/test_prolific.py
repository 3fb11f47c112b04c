"""A simulated rater's way from Prolific's link to payment, and what the owner sees of it."""

import re

import pytest
from fastapi.testclient import TestClient
from samples import column
from simulation import ALL_TIES, rewrites

from ctxrewrite import create_study
from ctxrewrite.web.rating_site import create_rating_site

COMPLETE = 'href="https://app.prolific.com/submissions/complete?cc={}"'
RETURN_IT = "return your submission"


class Site:
    def __init__(self, study):
        self.study, self.app = study, create_rating_site(study)
        self.join = f"/join/{study.settings.invitation}"
        self.owner = f"/owner/{study.settings.owner_token}"

    def browser(self):
        return TestClient(self.app)

    def joined(self, name=None, parameter="PROLIFIC_PID"):
        """A new browser, and the page that it gets on consenting."""
        browser, query = self.browser(), {parameter: name} if name else {}
        return browser, browser.post(self.join, params=query, data={"consent": "yes"})

    @property
    def statuses(self):
        return {row["rater"]: row["status"] for row in self.study.raters()}


@pytest.fixture
def site(tmp_path):
    def site(pairs=1, **options):
        usual = {"qualification": False, "completion_code": "C0DE", "raters_per_pair": 1}
        return Site(create_study(rewrites(pairs), tmp_path / "s.db", **usual | options))

    return site


def action(page):
    return re.search(r'action="(.+?)"', page.text)[1]


def failed_test(browser, page):
    ties = dict.fromkeys(re.findall(r'type="radio" name="(.+?)"', page.text), "tie")
    return browser.post(action(page), data=ties | {"task": "formality"})


@pytest.mark.parametrize("parameter", ["PROLIFIC_PID", "prolific_pid"])
def test_a_rater_who_finishes_is_linked_back_and_listed_for_approval(parameter, site):
    served = site()
    browser, page = served.joined("5f0a", parameter)
    assert "C0DE" not in page.text
    assert COMPLETE.format("C0DE") in browser.post(action(page), data=ALL_TIES).text
    assert served.statuses == {"5f0a": "finished"}
    assert ">5f0a</textarea>" in served.browser().get(served.owner).text


@pytest.mark.parametrize(("code", "said"), [(None, RETURN_IT), ("0UT", COMPLETE.format("0UT"))])
def test_a_rater_who_fails_the_test_is_sent_back_whenever_they_look(code, said, site):
    served = site(qualification=True, screen_out_code=code)
    browser, test = served.joined("x")
    ending = failed_test(browser, test)
    for page in (ending, *map(browser.get, [ending.url, action(test), served.join])):
        assert (page.status_code, said in page.text, "C0DE" in page.text) == (200, True, False)
    assert "only the first answers count" in failed_test(browser, test).text
    assert served.statuses == {"x": "screened-out"}


def test_with_no_code_the_owner_is_warned_and_the_rater_is_told_what_to_do(site):
    served = site(completion_code=None)
    browser, page = served.joined("x")
    assert "NOCODE" in browser.post(action(page), data=ALL_TIES).text
    assert "no completion code" in browser.get(served.owner).text
    served.study.set_codes(completion_code="LATE")
    assert COMPLETE.format("LATE") in browser.get(served.join).text


@pytest.mark.parametrize(
    ("name", "said"),
    [("{{%PROLIFIC_PID%}}", "not valid"), ("x", "already begun"), ("y", "is full")],
)
def test_nobody_consents_only_to_be_refused(name, said, site):
    served = site()
    served.joined("x")
    page = served.browser().get(served.join, params={"PROLIFIC_PID": name}).text
    assert (said in page, "Consent" in page, RETURN_IT in page) == (True, False, name != "x")


@pytest.mark.parametrize("event", ["skip", "exclusion"])
def test_a_finished_rater_keeps_their_code_when_a_pair_comes_free(event, site):
    served = site(pairs=2)
    (browser, page), (other, held) = served.joined("x"), served.joined("y")
    assert "C0DE" in browser.post(action(page), data=ALL_TIES).text
    if event == "skip":
        other.post(action(held), data={"skip": "yes"})
    else:
        served.study.exclude("y")
    assert "C0DE" in browser.get(page.url).text


def test_other_answers_from_a_second_tab_are_refused_in_words(site):
    served = site()
    browser, page = served.joined("x")
    sent = [browser.post(action(page), data=ALL_TIES | {"fit": fit}) for fit in "aab"]
    assert [each.status_code for each in sent] == [200, 200, 409]
    assert "not saved" in sent[-1].text
    assert len(served.study.judgments()) == 5


def test_an_excluded_rater_with_no_id_stays_out_until_reinstated(site):
    served = site(pairs=2)
    (browser, page), owner = served.joined(), served.browser()
    browser.post(action(page), data=ALL_TIES)
    (name,) = served.statuses
    assert f"{name}</strong>: excluded" in owner.post(served.owner, data={"exclude": name}).text
    assert browser.post(served.join, data={"consent": "yes"}).status_code == 403
    assert (served.statuses, served.study.judgments()) == ({name: "excluded"}, [])
    owner.post(served.owner, data={"reinstate": name})
    assert "Pair 2 of 2" in browser.get(served.join).text
    assert column(served.study.judgments(), "rater") == [name] * 5


def test_no_link_on_the_owners_page_takes_a_pair(site):
    served = site(pairs=2, qualification=False)
    browser, page = served.joined("x")
    browser.post(action(page), data=ALL_TIES, follow_redirects=False)
    owner = served.browser()
    links = re.findall(r'<a href="(/.+?)"', owner.get(served.owner).text)
    assert [owner.get(link).status_code for link in links] == [200] * 3
    assert "Pair 1 of 1" in served.joined("y")[1].text
    assert "C0DE" in served.browser().post(links[-1]).text
