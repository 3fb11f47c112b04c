"""Tell the author's body of a plain-text mail from all that stands around it."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from itertools import accumulate, groupby, takewhile

import quotequail

from ctxrewrite.text.blocks import LINE, Part, blocks
from ctxrewrite.text.passages import Passage, passages, trimmed

_HEADER = re.compile(r"[*\ufeff]?([A-Za-z][\w-]*):")
_MAIL_HEADERS = frozenset(["cc", "content-type", "date", "from", "message-id", "subject", "to"])
_ATTRIBUTION = re.compile(r".*(?:\bwr[io]tes?\b|\w@\w|(?:\d{4}|\d[./-]\d+[./-]\d).*\d:\d\d).*:")
# quotequail's time grows with the square of what it is given.
_LINES_AT_ONCE, _LINE_CHARACTERS = 40, 300

# No kept library finds greetings and sign-offs. Their shape decides most, and these the rest.
_SALUTATION = r"(?i:dear|greetings|hello|hey|hi|hiya|(?:good )?(?:morning|afternoon|evening))"
_VALEDICTION = (
    r"(?i:(?:(?:all|the|many|with|kind|kindest|warm|warmest|best|yours) )*"
    r"(?:best|cheers|faithfully|regards|rgds|sincerely|thanks|thank you|thx|truly|wishes|yours)"
    r"(?: again| in advance| and regards)?)"
)
_NAME = r"[A-ZÀ-Þ](?:[\w'’-]*|\w{0,3}\.)(?: (?:(?:and|de|van|von|&) )?[A-ZÀ-Þ](?:[\w'’-]*|\.)){0,3}"
_GREETING = re.compile(
    rf"{_SALUTATION},?(?: [\w.'’&/-]+){{0,5}}[,:]|{_SALUTATION},?(?: {_NAME}| \w+)?[.!]?"
    rf"|{_NAME},|(?i:to whom it may concern)[,:]?"
)
_SIGN_OFF = re.compile(rf"{_VALEDICTION}(?:[,.!]?|[,.!] (?:- ?)?{_NAME})")
_CLOSING_PHRASE = re.compile(r"\w+(?: \w+){0,3},")
_SIGNED = re.compile(rf"(?:[-~–—]+ ?)?{_NAME}(?: ?[,|(].*[^.!?])?")
_PARTICLES = ("and", "at", "de", "for", "of", "van", "von")
_SIGNATURE_MARK = re.compile(r"--|__|(?:Sent from|Get Outlook for)(?: \S+){1,5}")
_POSTSCRIPT = re.compile(r"(?i:p\.? ?(?:p\.? ?)?s\b)")


def is_mail(text: str) -> bool:
    """Whether the text has a mail's headers, history or signature mark, or greets and signs off."""
    lines = LINE.findall(text)
    parts = _parts(lines)
    signature = [
        line.strip() for line, part in zip(lines, parts, strict=True) if part is Part.SIGNATURE
    ]
    is_marked = any(_SIGNATURE_MARK.fullmatch(s) or _SIGN_OFF.fullmatch(s) for s in signature[:1])
    return Part.HEADERS in parts or is_marked or bool(signature and Part.GREETING in parts)


def mail_passages(text: str, keep: Sequence[str] = (), *, markdown: bool = False) -> list[Passage]:
    """Every part of the mail that holds words, in order. The body comes by the paragraph.

    A post in Markdown may greet and sign off too, but what has a mail's headers is plain text.
    """
    lines = LINE.findall(text)
    parts, found, start = _parts(lines), [], 0
    markdown = markdown and Part.HEADERS not in parts
    for part, group in groupby(zip(parts, lines, strict=True), key=lambda pair: pair[0]):
        written = "".join(line for _, line in group)
        if part is Part.PROSE:
            found += [
                Passage(start + each.start, start + each.end, each.written, each.part)
                for each in passages(written, markdown=markdown, by_sentence=False, keep=keep)
            ]
        else:
            found += trimmed(text, start, start + len(written), part)
        start += len(written)
    return found


def quoted_words(quotation: str) -> list[str]:
    """The paragraphs of the newest mail in a quotation, which is what the author answers."""
    for _ in range(2):  # Apple Mail quotes even the line that introduces the quotation.
        found = mail_passages(re.sub(r"(?m)^[ \t]*> ?", "", quotation))
        if words := [each.text for each in found if each.part is Part.PROSE]:
            break
        quotation = next((each.written for each in found if each.part is Part.QUOTATION), "")
    return words


def _parts(written: Sequence[str]) -> list[Part]:
    """What each line is. Whatever introduces a quoted mail counts as its headers."""
    lines = [line.strip() for line in written]
    parts = [Part.QUOTATION if line.startswith(">") else Part.PROSE for line in lines]

    def mark(start: int, end: int, part: Part) -> None:
        parts[start:end] = [part] * (end - start)

    for start, end, part in _verbatim_lines(written):
        if parts[start] is Part.PROSE:
            mark(start, end, part)
    mark(0, _header_lines(written), Part.HEADERS)
    for start, end in list(_paragraphs(lines, parts)):
        following = next((n for n in range(end, len(lines)) if lines[n]), None)
        is_quoted = following is not None and parts[following] is Part.QUOTATION
        if (opening := _history_start(lines[start:end], is_quoted)) is None:
            continue
        mark(start + opening, end, Part.HEADERS)
        if not is_quoted:  # With no marks to tell it by, the history runs to the end.
            headers = _header_lines(written[start + opening + 1 :])
            mark(start + opening + 1 + headers, len(lines), Part.QUOTATION)
            break

    own = [n for n, line in enumerate(lines) if line and parts[n] is Part.PROSE]
    if own[1:] and _GREETING.fullmatch(lines[own[0]]):
        parts[own.pop(0)] = Part.GREETING
    for n in list(_signature_lines(lines, parts, own)):
        parts[n] = Part.SIGNATURE
    return parts


def _verbatim_lines(lines: Sequence[str]) -> Iterator[tuple[int, int, Part]]:
    """Code and data, in which `--` or `From:` marks nothing."""
    ends = list(accumulate(map(len, lines)))
    for block in blocks("".join(lines), markdown=False):
        if block.part in (Part.CODE, Part.DATA):
            start, end = block.lines[0]
            yield bisect_right(ends, start), bisect_left(ends, end) + 1, block.part


def _signature_lines(lines: Sequence[str], parts: Sequence[Part], own: list[int]) -> Iterator[int]:
    """A signature runs to the next quotation, but for any postscript. Another may follow that."""
    is_signature = is_postscript = False
    for n, line in enumerate(lines):
        if parts[n] is not Part.PROSE:
            is_signature = is_postscript = False
        elif is_signature:
            is_postscript = bool(_POSTSCRIPT.match(line) or (is_postscript and line))
        elif line:
            is_signature = bool(_SIGNATURE_MARK.fullmatch(line)) or (
                n > own[0] and _signs_off(lines, parts, n, own[-1])
            )
        if is_signature and not is_postscript:
            yield n


def _header_lines(lines: Sequence[str]) -> int:
    """How many of the first lines are a mail's headers. A lone `To:` or `Note:` is prose."""
    names: set[str] = set()
    count = 0
    for line in lines:
        is_folded = names and line[:1].isspace() and line.strip()
        is_envelope = not count and line.startswith("From ")  # As an mbox file begins.
        if header := _HEADER.match(line):
            names.add(header[1].lower())
        elif not (is_folded or is_envelope):
            break
        count += 1
    return count if "subject" in names or len(names & _MAIL_HEADERS) > 1 else 0


def _paragraphs(lines: Sequence[str], parts: Sequence[Part]) -> Iterator[tuple[int, int]]:
    def is_own(n: int) -> bool:
        return bool(lines[n]) and parts[n] is Part.PROSE

    for holds, group in groupby(range(len(lines)), key=is_own):
        numbers = list(group)
        for start in numbers[::_LINES_AT_ONCE] if holds else ():
            yield start, min(start + _LINES_AT_ONCE, numbers[-1] + 1)


def _history_start(paragraph: Sequence[str], is_above_quotation: bool) -> int | None:
    """The line at which a paragraph introduces an earlier mail, as "On Monday, Jo wrote:" does."""
    lines = [line[:_LINE_CHARACTERS] for line in paragraph]
    if found := quotequail.unwrap("\n".join(lines)):
        # Unlike "On the wall he wrote:", or an invitation's "Date:" and "Subject:".
        is_forward = found["type"] == "forward" and found.keys().isdisjoint(["date", "to"])
        if is_above_quotation or is_forward or "from" in found:
            return found["text_top"].count("\n") + 1 if "text_top" in found else 0
    return len(lines) - 1 if is_above_quotation and _ATTRIBUTION.fullmatch(lines[-1]) else None


def _signs_off(lines: Sequence[str], parts: Sequence[Part], n: int, last: int) -> bool:
    """`last` is the author's last line."""
    line = lines[n]
    if len(line) > _LINE_CHARACTERS:
        return False
    nearby = range(n + 1, min(n + 8, last + 1))
    below = [lines[k][:_LINE_CHARACTERS] for k in nearby if lines[k] and parts[k] is Part.PROSE]
    if _SIGN_OFF.fullmatch(line):  # "Thanks!" may also stand between two paragraphs.
        signature = list(takewhile(lambda each: not _POSTSCRIPT.match(each), below))
        # Small print may follow a name, but any other brief line may belong to the body.
        is_signed = line.endswith(",") or any(map(_is_name, signature[:1]))
        return all(map(_is_label, signature[:1] if is_signed else signature))
    if lines[n - 1]:
        return False
    if _CLOSING_PHRASE.fullmatch(line) and below:
        return _is_name(below[0])
    is_list = line.startswith("- ") and bool(below)
    return _is_name(line) and last < n + 8 and all(map(_is_label, below)) and not is_list


def _is_name(line: str) -> bool:
    """Perhaps with a post after it. "Honestly, I hate it" is none, and nor is "FIX IT"."""
    is_shouted = line.isupper() and " " in line.lstrip("-~–— ")
    return bool(_SIGNED.fullmatch(line)) and not _plain_words(line) and not is_shouted


def _is_label(line: str) -> bool:
    """Whether it is like a name, a post or an address, and unlike a sentence."""
    is_brief = _plain_words(line) <= 2 and not line.endswith((".", "!", "?", ":"))
    return is_brief or _is_name(line) or bool(_SIGNATURE_MARK.fullmatch(line))


def _plain_words(line: str) -> int:
    return sum(
        word.isalpha() and word.islower() and word not in _PARTICLES for word in line.split()
    )
