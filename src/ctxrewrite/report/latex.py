"""A table for a paper, which pdfLaTeX compiles with booktabs alone."""

import re
import unicodedata
from collections.abc import Iterator, Sequence

from ctxrewrite.analysis.columns import ScoreColumn
from ctxrewrite.report import captions
from ctxrewrite.report.paper_tables import Cell, cell, totals
from ctxrewrite.report.results import BETTER, WORSE, Block, Results
from ctxrewrite.stats.sampling import batched

# What fits on a page. A larger table goes on in further floats.
_METRICS_IN_A_FLOAT = 4
_SYSTEMS_IN_A_FLOAT = 12
_LONGEST_PLAIN_NAME = 24

_ESCAPES = {
    **{character: f"\\{character}" for character in "#$%&_{}"},
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
    "[": "{[}",  # After `\\` it would open an argument, as would the next.
    "*": "{*}",
    "]": "{]}",  # It would close a caption's short form.
    "↑": r"$\uparrow$",
    "↓": r"$\downarrow$",
    "†": r"$\dagger$",
    **{character: character for character in "ßæÆœŒøØłŁı‘’“”–—…"},
}
_ACCENTS = dict(
    zip(
        "\u0300\u0301\u0302\u0303\u0304\u0306\u0307\u0308\u030a\u030b\u030c\u0327",
        "`'^~=u.\"rHvc",
        strict=True,
    )
)
_MARKS = {BETTER: r"\rlap{$^*$}", WORSE: r"\rlap{$^\dagger$}", "": ""}


def as_latex(results: Results) -> str:
    floats = [
        "\n".join(_float(results, blocks, columns))
        for blocks in _pages(results.blocks)
        for columns in batched(results.columns, _METRICS_IN_A_FLOAT)
    ]
    head = r"% Needs \usepackage{booktabs}. Inside a float of your own, only the tabular is set."
    return "\n".join([head, *floats, ""])


def escaped(text: str) -> str:
    letters = unicodedata.normalize("NFC", " ".join(text.split()))
    return re.sub("-(?=-)", "-{}", "".join(map(_escaped, letters)))  # Two would make a dash.


def _escaped(character: str) -> str:
    """A character that pdfLaTeX would stop at is given by its code point."""
    if character in _ESCAPES or (character.isascii() and character.isprintable()):
        return _ESCAPES.get(character, character)
    base, *accents = list(unicodedata.normalize("NFD", character))
    if base.isascii() and base.isalpha() and len(accents) == 1 and accents[0] in _ACCENTS:
        return f"\\{_ACCENTS[accents[0]]}{{{base}}}"
    if "α" <= character <= "ω" and character not in "ος":
        name = unicodedata.name(character).split()[-1].lower()
        return f"$\\{name.replace('lamda', 'lambda')}$"
    return f"U+{ord(character):04X}"


def _pages(blocks: Sequence[Block]) -> Iterator[Sequence[Block]]:
    return batched(blocks, max(_SYSTEMS_IN_A_FLOAT // len(blocks[0].systems), 1))


def _float(
    results: Results, blocks: Sequence[Block], columns: Sequence[ScoreColumn]
) -> Iterator[str]:
    # A float cannot hold another, and a caption of some 3,000 letters overflows TeX's arithmetic.
    yield r"\par\ifinner\def\afterresults{}\else"
    yield r"\begin{table*}\centering\footnotesize"
    yield rf"\caption[{escaped(results.title)}]{{{escaped(results.title.rstrip('.'))}."
    yield "\n".join(map(escaped, captions.caption(results, blocks, columns))) + r"}\smallskip"
    yield r"\def\afterresults{\par\smallskip\raggedright"
    yield from map(escaped, captions.warnings(results, blocks))
    yield r"Signatures:\par\scriptsize\ttfamily"
    yield from (rf"{_breakable(each)}\par" for each in captions.signatures(columns))
    yield r"\end{table*}}\fi"
    is_long = any(len(name) > _LONGEST_PLAIN_NAME for name in results.overall.systems)
    yield rf"\begin{{tabular}}{{{'p{13em}' if is_long else 'l'}rr{'c' * len(columns)}}}"
    yield r"\toprule"
    yield _line(
        [escaped(each) for each in ("system", "rows", "not ok", *(c.title for c in columns))]
    )
    for block in blocks:
        yield r"\midrule"
        if results.breakdowns:
            yield _line(
                [rf"\multicolumn{{{len(columns) + 3}}}{{l}}{{\emph{{{escaped(block.group)}}}}}"]
            )
        for system in block.systems:
            cells = [cell(results, block, column, system) for column in columns]
            name, *counts = totals(block, system)
            name = rf"\raggedright {_breakable(name)}" if is_long else escaped(name)
            yield _line([name, *map(escaped, counts), *map(_stacked, cells)])
    yield from (r"\bottomrule", r"\end{tabular}\afterresults")


def _stacked(each: Cell) -> str:
    """The interval goes under its mean, however many lines the system's name takes."""
    mean = rf"\textbf{{{_signed(each.mean)}}}" if each.is_bold else _signed(each.mean)
    lines = rf"{mean}{_MARKS[each.mark]}\\{{\scriptsize {_signed(each.interval)}}}"
    return rf"\begin{{tabular}}[t]{{@{{}}c@{{}}}}{lines}\end{{tabular}}"


def _signed(numbers: str) -> str:
    return re.sub(r"-(?=\d)", "$-$", numbers)


def _breakable(text: str) -> str:
    pieces = re.findall(r"[^|/:@,_-]{0,16}.", " ".join(text.split()))
    return r"\hspace{0pt plus 1pt}".join("".join(map(_escaped, piece)) for piece in pieces)


def _line(cells: Sequence[str]) -> str:
    return " & ".join(cells) + r" \\"
