"""The text that an HTML mail shows, and the way back from edits of that text to the HTML."""

import html
from collections.abc import Iterable
from html.parser import HTMLParser
from itertools import accumulate

from markdown_it.common.html_blocks import block_names

from ctxrewrite.errors import InputError
from ctxrewrite.text.changes import changes

Edit = tuple[int, int, str]
"""What to put between a start and an end."""

_UNSEEN = ("script", "style", "title")
_KEPT = ("a", "code", "kbd", "samp", "tt")
_SPACE = " \t\r\n\f"


class HtmlText(HTMLParser):
    """`text` is as in a plain mail: quoted lines begin with `>`, and `<pre>` is fenced."""

    def __init__(self, source: str) -> None:
        super().__init__(convert_charrefs=False)
        self._source = source
        self._line_starts = [0, *accumulate(len(line) + 1 for line in source.split("\n"))]
        self._letters: list[str] = []
        self._places: list[tuple[int, int]] = []
        """Where in the source each letter of the text stands."""
        self._quotes = self._unseen = 0
        self._opened: dict[str, int] = {}
        self.terms: list[str] = []
        """The words of each link and piece of code, which `text` does not mark."""
        try:
            self.feed(source)
            self.close()
        except AssertionError as error:  # That is how the parser refuses a broken `<![`.
            raise InputError(f"its HTML is broken ({error}); give its text instead") from None
        self.text = "".join(self._letters)

    def source_edits(self, edits: Iterable[Edit]) -> list[Edit]:
        """Edits of the text, as edits of the source. They go word by word, so every tag stays."""
        found: list[Edit] = []
        for start, end, new in edits:
            at, place, spare_space = start, self._places[start][0], False
            for change in changes(self.text[start:end], new):
                if change.action == "added":
                    words = change.text
                    if words.endswith(" ") and spare_space:  # It may stand outside the word's tag.
                        words = words[:-1]
                        found.pop()
                    escaped = html.escape(words, quote=False).encode("ascii", "xmlcharrefreplace")
                    found.append((place, place, escaped.decode()))
                    continue
                places = self._places[at : at + len(change.text)]
                at += len(places)
                spare_space = change.action == "removed" and change.text.endswith(" ")
                if change.action == "removed":
                    found += [(a, b, "") for a, b in dict.fromkeys(places)]
                    place = places[0][0]  # What replaces a word takes its formatting.
                else:
                    place = places[-1][1]
        return sorted(found, key=lambda edit: edit[:2])

    def handle_starttag(self, tag: str, attrs: object) -> None:
        self._pass(tag, 1)
        if tag in _KEPT:
            self._opened[tag] = len(self._letters)

    def handle_endtag(self, tag: str) -> None:
        if tag in self._opened:
            self.terms += filter(None, ["".join(self._letters[self._opened.pop(tag) :]).strip()])
        if tag != "br":
            self._pass(tag, -1)

    def handle_data(self, data: str) -> None:
        for at, letter in enumerate(data, start=self._offset):
            self._show(letter, at, at + 1)

    def handle_entityref(self, name: str) -> None:
        start = self._offset
        end = start + 1 + len(name)
        end += self._source.startswith(";", end)
        for letter in html.unescape(self._source[start:end]):
            self._show(letter, start, end)

    def handle_charref(self, name: str) -> None:
        self.handle_entityref(f"#{name}")

    @property
    def _offset(self) -> int:
        line, column = self.getpos()
        return self._line_starts[line - 1] + column

    def _pass(self, tag: str, nesting: int) -> None:
        if tag == "blockquote":
            self._quotes = max(self._quotes + nesting, 0)
        if tag in _UNSEEN:
            self._unseen = max(self._unseen + nesting, 0)
        if tag == "br" or (tag in (*block_names, "pre") and not self._is_at_line_start):
            self._add("\n", self._offset, self._offset)
        if tag == "pre" and not self._quotes:
            self._add("```\n", self._offset, self._offset)
        if tag in ("p", "li", "td"):
            self._add("\n", self._offset, self._offset)

    def _show(self, letter: str, start: int, end: int) -> None:
        if self._unseen:
            return
        if letter not in _SPACE:
            if self._is_at_line_start:
                self._add(">" * min(self._quotes, 2), start, start)
            self._add(letter, start, end)
        elif not self._is_at_line_start and self._letters[-1] != " ":
            self._add(" ", start, end)

    @property
    def _is_at_line_start(self) -> bool:
        return not self._letters or self._letters[-1] == "\n"

    def _add(self, letters: str, start: int, end: int) -> None:
        self._letters += letters
        self._places += [(start, end)] * len(letters)
