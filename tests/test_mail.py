import email
import email.policy
from email.message import EmailMessage
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st
from mock_server import says, source_in
from samples import column
from scripted import COPYING, RENEWING, renew, rewriter_that

from ctxrewrite import InputError, rewrite_document, rewrite_mail, rewrite_message
from ctxrewrite.text.mail import is_mail

QUESTION = "Is the OLD invoice paid?"
BODY = """\
Hi Old Tom,

the old invoice is wrong and i told you so when we spoke about it on
the old line.

send the old one again

Cheers,
Sam Old
Head of OLD Accounts | Acme Ltd
+44 20 7946 0000

"""
HISTORIES = {
    "gmail": f"On Mon, 5 Jan 2026 at 09:12, Tom Old <tom@a.example>\nwrote:\n\n"
    f"> Hi Sam,\n>\n> {QUESTION}\n>\n> Thanks,\n> Tom\n>\n"
    "> On Sunday, Sam wrote:\n>> An OLD one.\n",
    "signature last": f"On Monday, Tom Old wrote:\n> {QUESTION}\n\n-- \nSam, who is OLD.\n",
    "apple": f"> On 5 Jan 2026, at 09:12, Tom Old <tom@a.example> wrote:\n> \n> {QUESTION}\n",
    "outlook": f"{'_' * 32}\nFrom: Tom Old\nSent: Monday\nTo: Sam\nSubject: OLD\n\n{QUESTION}\n",
    "bare headers": f"From: Tom Old\nSent: Monday\nTo: Sam\nSubject: OLD\n\n{QUESTION}\n",
    "original": f"-----Original Message-----\nFrom: Tom Old\nSubject: OLD\n\n{QUESTION}\n",
    "forward": f"Begin forwarded message:\n\nFrom: Tom Old\nSubject: OLD\n\n{QUESTION}\n",
    "mutt": f"Tom Old <tom@a.example> writes:\n\n> {QUESTION}\n",
}


def parsed(mail):
    return email.message_from_bytes(bytes(mail), policy=email.policy.default)


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
@pytest.mark.parametrize("client", HISTORIES)
def test_only_the_body_changes_and_the_quoted_part_is_its_context(client, newline):
    mail = f"Subject: Re: the OLD invoice\n\n{BODY}{HISTORIES[client]}".replace("\n", newline)
    done = rewrite_mail(RENEWING, mail, to="formal")
    assert (done.text, done.ok) == (renew(mail), True)
    assert column(done.rows, "context") == [[QUESTION]] * 2
    assert [each.part for each in done.skipped][:3] == ["headers", "greeting", "signature"]


def test_a_plain_text_or_a_message_that_is_a_mail_is_read_as_one():
    assert rewrite_document(RENEWING, BODY, to="formal", markdown=False).text == renew(BODY)
    assert str(rewrite_message(RENEWING, BODY, to="formal")) == renew(BODY)


@pytest.mark.parametrize(
    "mail",
    [
        "It is old.\n\nThanks,\nSam Old\n\nP.S. So old.\n",
        "It is old.\n\nThanks!\n\nAlso, the roof is old.\n\nSam Old\n",
        "It is old.\n\nSent from my OLD phone\n",
        "It is old.\n\nSee you soon,\nSam Old\n",
        "It is old.\n\nHonestly, I think it is old\n",
        "-- \nSam Old\n",
        "It is old:\n\n```\n--\nFrom: OLD\nTo: OLD\n```\n\nSo old.\n",
        "It is old.\n\nDate: Friday\nSubject: the old roof\n\nSo old.\n",
        "On the old wall he wrote:\n\nIt is old.\n",
        "From sam Mon Jan 5 09:12:00 2026\nSubject: An OLD\n folded OLD one\n\nIt is old.\n",
    ],
)
def test_the_body_is_told_from_what_stands_around_it(mail):
    assert rewrite_mail(RENEWING, mail, to="formal").text == renew(mail)


@pytest.mark.parametrize(
    "text",
    ["Note: it is late.\nTo be fair, so am I.", "> Why?\n\nBecause.", "thanks", "Go.\n\nNow"],
)
def test_other_text_is_no_mail(text):
    assert not is_mail(text)


def test_an_answer_between_quotations_has_the_one_above_as_its_context():
    mail = "On Monday, Jo wrote:\n> When?\n\nnoon\n\n> Where?\n\nat the old mill\n"
    assert column(rewrite_mail(RENEWING, mail, to="formal").rows, "context") == [
        ["When?"],
        ["Where?"],
    ]


HTML = (
    '<html><head><style>p {color: OLD}</style></head><body><p class="OLD">Hi Old Tom,</p>\n'
    '<p>The <b>old</b> caf&eacute; has an old <a href="OLD.html">menu</a>.</p><pre>It is OLD.</pre>'
    f"<div>On Monday, Tom Old wrote:</div><blockquote>{QUESTION}</blockquote></body></html>\n"
)


def eml(text, html=None, policy=email.policy.SMTP, **encoding):
    message = EmailMessage(policy)
    message["From"], message["Subject"] = "Zoë Old <zoe@a.example>", "The OLD café"
    message.set_content(text, **encoding)
    if html:
        message.add_alternative(html, subtype="html", **encoding)
    message.add_attachment("It is OLD.", filename="notes.txt")
    return message.as_bytes()


@pytest.mark.parametrize("cte", ["8bit", "base64", "quoted-printable"])
@pytest.mark.parametrize("charset", ["utf-8", "iso-8859-1"])
def test_both_bodies_of_an_eml_change_and_nothing_else(cte, charset):
    plain = (
        f"Hi Old Tom,\n\nThe old café has an old menu.\n\nOn Monday, Tom Old wrote:\n> {QUESTION}\n"
    )
    before = eml(plain, HTML, cte=cte, charset=charset)
    done = rewrite_mail(RENEWING, before, to="formal")
    assert column(done.rows, "context") == [[QUESTION]]
    for old, new in zip(parsed(before).walk(), parsed(done).walk(), strict=True):
        assert list(new.raw_items()) == list(old.raw_items())
        assert old.is_multipart() or new.get_content() == renew(old.get_content())


@pytest.mark.parametrize("marked", ['<a href="https://example.org">here</a>', "<code>here</code>"])
def test_the_words_of_a_link_or_of_code_must_survive(marked):
    mail = eml("just pay here", f"<p>just pay {marked}</p>")
    lost = rewrite_mail(rewriter_that(lambda _: "Please pay."), mail, to="formal")
    assert (bytes(lost), lost.rows[0]["reasons"]) == (mail, ["term-lost"])
    kept = rewrite_mail(rewriter_that(lambda _: "Please pay here"), mail, to="formal")
    assert f"Please pay {marked}" in parsed(bytes(kept)).get_body("html").get_content()


def test_a_rewrite_that_the_encoding_cannot_carry_gets_another_and_stays_text():
    before = eml("It is old.\n", "<p>It is old.</p>", charset="us-ascii", cte="7bit")
    done = rewrite_mail(rewriter_that(lambda _: "It is Łukasz’s & > 3."), before, to="formal")
    bodies = [parsed(done).get_body([kind]).get_content().strip() for kind in ("plain", "html")]
    assert bodies == ["It is Łukasz’s & > 3.", "<p>It is &#321;ukasz&#8217;s &amp; &gt; 3.</p>"]
    assert bytes(done).isascii()


TAGS = ["<p>", "</p>", "<br>", "<blockquote>", "<pre>", "<b>", "</b>", "&amp;", "&#", "<", "\n"]


@given(
    st.lists(st.sampled_from([BODY, "é old. ", "From x\n", *HISTORIES.values(), *TAGS])).map(
        "".join
    ),
    st.sampled_from(["8bit", "base64", "quoted-printable"]),
    st.sampled_from([email.policy.SMTP, email.policy.default]),
)
def test_with_a_model_that_copies_any_eml_comes_back_byte_for_byte(text, cte, policy):
    mail = eml(text, text, policy, cte=cte)
    done = rewrite_mail(COPYING, mail, to="formal")
    assert (bytes(done), done.ok) == (mail, True)


@pytest.mark.parametrize(
    ("content_type", "cause"),
    [
        ("multipart/signed; boundary=b", "is signed"),
        ("application/pkcs7-mime", "decrypt it"),
        ("text/plain; charset=klingon", "mend the charset"),
    ],
)
def test_a_mail_that_cannot_be_edited_is_refused(content_type, cause, run):
    mail = f"Content-Type: {content_type}\n\n--b\n\nIt is old.\n--b--\n"
    with pytest.raises(InputError, match=cause):
        rewrite_mail(RENEWING, mail, to="formal")
    Path("a.eml").write_text(mail)
    finished = run("rewrite", "a.eml", "--to", "formal", "--candidates", 1)
    assert (finished.status, "a.eml: " in finished.err, cause in finished.err) == (1, True, True)


def test_the_command_rewrites_an_eml(server, run):
    server.answer = lambda body: says(renew(source_in(body)))
    mail = eml("The café is old.\n\nCheers,\nZoë Old\n", charset="iso-8859-1", cte="8bit")
    Path("a.eml").write_bytes(mail)
    options = ("--to", "formal", "--model", "m", "--base-url", server.url, "--candidates", 1)
    finished = run("rewrite", "a.eml", *options, "-o", "b.eml")
    assert (finished.status, Path("b.eml").read_bytes()) == (0, mail.replace(b"old", b"new"))
    assert "line 3, signature: Cheers, Zoë Old" in finished.err
