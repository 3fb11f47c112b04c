"""The bodies of an `.eml` file, and the way back from new bodies to the file."""

import base64
import codecs
import copy
import email
import email.policy
import quopri
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from email.message import EmailMessage

from ctxrewrite.errors import InputError

_LONGEST_LINE = 998  # RFC 5322, section 2.1.1.


@dataclass(frozen=True, slots=True)
class Body:
    text: str
    is_html: bool = False


class MimeMail:
    """A mail's plain and HTML bodies. One with no MIME headers is all one body, in UTF-8.

    Raises `InputError` if the mail is signed or encrypted, or has no body that can be read.
    """

    def __init__(self, written: bytes) -> None:
        self._written = written
        written = written.removeprefix(codecs.BOM_UTF8)
        newline = "\r\n" if written.partition(b"\n")[0].endswith(b"\r") else "\n"
        policy = email.policy.default.clone(linesep=newline, refold_source="none")
        try:
            self._message = email.message_from_bytes(written, policy=policy)
        except RecursionError:
            raise InputError("its parts are nested too deeply; give its text instead") from None
        self._is_mime = any(
            name in self._message for name in ("Content-Type", "Content-Transfer-Encoding")
        )
        if not self._is_mime:
            self.bodies = [Body(self._written.decode(errors="surrogateescape"))]
            return
        self.bodies = [_body_of(part) for part in _text_parts(self._message)]
        if not self.bodies:
            raise InputError("it has no text body; if it is encrypted, decrypt it first")

    def with_bodies(self, texts: Sequence[str]) -> bytes:
        """The mail with these texts for its bodies. Other parts are not encoded anew."""
        if not self._is_mime:
            return texts[0].encode(errors="surrogateescape")
        if list(texts) == [body.text for body in self.bodies]:
            return self._written
        message = copy.deepcopy(self._message)
        for part, body, text in zip(list(_text_parts(message)), self.bodies, texts, strict=True):
            if text != body.text:
                _set_text(part, text)
        return message.as_bytes(unixfrom=message.get_unixfrom() is not None)


def _text_parts(part: EmailMessage) -> Iterator[EmailMessage]:
    """Neither attachments nor forwarded mails are the author's body."""
    kind = part.get_content_type()
    if part.is_attachment() or part.get_filename():
        return
    if kind == "multipart/signed":
        raise InputError("it is signed, and a rewrite would break that; give the unsigned draft")
    if kind in ("text/plain", "text/html"):
        yield part
    for inner in part.iter_parts() if kind.startswith("multipart/") else ():
        if isinstance(inner, EmailMessage):
            yield from _text_parts(inner)


def _body_of(part: EmailMessage) -> Body:
    payload, charset = part.get_payload(decode=True), part.get_content_charset("utf-8")
    assert isinstance(payload, bytes)
    try:
        return Body(payload.decode(charset), part.get_content_subtype() == "html")
    except (LookupError, ValueError):
        raise InputError(
            f"its body cannot be read as {charset!r}; mend the charset in its Content-Type"
        ) from None


def _set_text(part: EmailMessage, text: str) -> None:
    """In the part's own charset and transfer encoding, unless they cannot carry the text."""
    try:
        payload = text.encode(part.get_content_charset("ascii"))
    except UnicodeEncodeError:
        payload = text.encode()
        part.set_param("charset", "utf-8", replace="Content-Type" in part)
    encoding = str(part.get("Content-Transfer-Encoding", "7bit")).strip().lower()
    is_too_wide = max(map(len, re.split(b"\r?\n", payload))) > _LONGEST_LINE
    if encoding not in ("base64", "quoted-printable") and (
        is_too_wide or not (encoding == "8bit" or payload.isascii())
    ):
        del part["Content-Transfer-Encoding"]
        part["Content-Transfer-Encoding"] = encoding = "quoted-printable"
    if encoding == "base64":
        payload = base64.encodebytes(payload)
    elif encoding == "quoted-printable":
        payload = quopri.encodestring(payload)
    part.set_payload(payload.decode("ascii", "surrogateescape"))
