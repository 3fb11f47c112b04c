"""Find the rewrite in what a model said. Nothing is taken off that the source itself holds."""

import re

from ctxrewrite.llm.generator import Reply
from ctxrewrite.records import Status
from ctxrewrite.text.refusals import is_refusal

_THINK, _END_THINK = "<think>", "</think>"
_LABEL = re.compile(r"\W*+paraphrase\W{0,2}:\**\s*", re.IGNORECASE)
_FENCE = re.compile(r"^```\w*$", re.MULTILINE)
_ASSENT = r"(?:sure|certainly|of course|absolutely|okay|ok)"
_JOB = re.compile(r"(?:paraphras|rewrit|rephras|rewor|revis|version|way to (?:say|put))", re.I)
_PREAMBLE = re.compile(
    rf"""(?:
        {_ASSENT}[!.]\s*\n                                  # a bare "Sure!" on its own line
        | [^\n"“]{{0,120}}:\**[ ]*\n                        # a first line that ends in a colon
        | (?:{_ASSENT}\W+)?here[^:\n]{{0,60}}{_JOB.pattern}[^:\n]{{0,60}}:\**[ ]
        | [^\w"“]*+(?:\w+[ ])?{_JOB.pattern}\w*:\**[ ]      # as in "Formal version:"
    )\s*""",
    re.IGNORECASE | re.VERBOSE,
)
_CLOSING_QUOTES = {'"': '"', "“": "”"}


def read_reply(reply: Reply, source: str) -> tuple[str | None, Status]:
    """The rewrite, or None if the reply holds none, and the row's status."""
    if reply.text is None or reply.status in (Status.REFUSED, Status.FILTERED):
        return None, Status.FAILED if reply.status is Status.OK else reply.status
    source, text = source.strip(), reply.text.strip()
    for step in (_without_thinking, _without_fences, _without_lead_in, _without_remarks, _unquoted):
        if text == source or _without_label(text) == f'"{source}"':
            text = source
            break
        text = step(text, source).strip()
    if text != source and is_refusal(text, source):
        return None, Status.REFUSED
    if not text:
        return None, Status.FAILED if reply.status is Status.OK else reply.status
    return text, reply.status


def _without_thinking(text: str, source: str) -> str:
    """The last closing tags are the source's own, as many as it has."""
    is_thinking = text.startswith(_THINK) and not source.startswith(_THINK)
    surplus = max(text.count(_END_THINK) - source.count(_END_THINK), int(is_thinking))
    if is_thinking and _END_THINK not in text:
        return ""
    text = text.split(_END_THINK, surplus)[-1]
    return text if _THINK in source else text.partition(_THINK)[0]


def _without_fences(text: str, source: str) -> str:
    own, fences = len(_FENCE.findall(source)), list(_FENCE.finditer(text))
    if "```" not in source:
        return _FENCE.sub("", text)
    if len(fences) < own + 2:
        return text
    first, last = fences[0], fences[-1]
    return text[: first.start()] + text[first.end() : last.start()] + text[last.end() :]


def _without_label(text: str) -> str:
    return text[label.end() :] if (label := _LABEL.match(text)) else text


def _without_lead_in(text: str, source: str) -> str:
    """`Here is the formal version:` goes; `Here is the plan:` is the speaker's own, and stays."""
    if _LABEL.match(source) and not _LABEL.match(_without_label(text)):
        return text
    text = _without_label(text)
    if not (preamble := _PREAMBLE.match(text)):
        return text
    rest = text[preamble.end() :]
    is_about_the_job = _JOB.search(preamble[0]) and not _JOB.search(source)
    words, said = (set(re.findall(r"\w+", each.lower())) for each in (preamble[0], source))
    is_the_speakers = ":" in source if ":" in preamble[0] else _PREAMBLE.match(source)
    is_shared = 2 * len(words & said) > len(words)
    return rest if is_about_the_job or not (is_the_speakers or is_shared) else text


def _without_remarks(text: str, source: str) -> str:
    """What follows the closing quote's line is a remark. With no quotes, a blank line tells."""
    closing = _CLOSING_QUOTES.get(text[:1])
    if "\n" in source:
        return text
    if closing is None or source.startswith(text[0]):
        return re.split(r"\n\s*\n", re.sub(r",[ \t]*\n\s*", ", ", text))[0]  # As in "Dear Jo,".
    quotes = source.count('"') % 2
    lines = text.split("\n")
    for number, line in enumerate(lines, start=1):
        quotes += sum(map(line.count, '"“”'))
        if quotes % 2 == 0 and not line.rstrip().endswith(","):
            return "\n".join(lines[:number])
    return text


def _unquoted(text: str, source: str) -> str:
    """Take off the quotes around a reply, and any remark after them."""
    closing = _CLOSING_QUOTES.get(text[:1])
    if closing is None:
        return text
    is_a_quotation = source[:1] in _CLOSING_QUOTES and source.endswith(('"', "”"))
    if is_a_quotation and text[1:2] not in _CLOSING_QUOTES and text.endswith(closing):
        return text
    quoted, found, after = text[1:].rpartition(closing)
    if not found or quoted.count('"') % 2 > source.count('"') % 2:
        # The last quote belongs to a quotation within, so the outer one was never closed.
        return text[1:]
    sentence_goes_on = re.match(r"\s*[a-z,;]|\s+\w.*[^)]\Z", after) and not quoted.endswith(
        (".", "!", "?")
    )
    return text if sentence_goes_on else quoted
