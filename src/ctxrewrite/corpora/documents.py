"""Corpora of documents: news, blogs, reviews and plain text."""

import re
from collections.abc import Iterator
from itertools import chain

from ctxrewrite.corpora.cleaning import (
    blog_post,
    is_of_the_story,
    news_article,
    spaced,
    yelp_review,
)
from ctxrewrite.corpora.reader import TABLE_FILES, CorpusFormat, CorpusReader, is_table
from ctxrewrite.corpora.turns import Thread, Turn
from ctxrewrite.records import Kind, PlacedRow
from ctxrewrite.tables.columns import folded
from ctxrewrite.tables.compression import plain_name
from ctxrewrite.tables.delimited import split_lines
from ctxrewrite.tables.files import InputFile
from ctxrewrite.text.passages import IN_WORDS, passages
from ctxrewrite.text.sentences import sentences


def read_news(reader: CorpusReader) -> Iterator[Thread]:
    for file in reader.files:
        for article in (
            _texts(file, reader, "article") if is_table(file) else [reader.whole_text(file)]
        ):
            yield [each for each in _sentences(news_article(article)) if is_of_the_story(each.text)]


def read_blogs(reader: CorpusReader) -> Iterator[Thread]:
    for file in reader.files:
        if is_table(file):
            posts = _texts(file, reader, "text")
        else:  # The files look like XML, but no parser takes them.
            pieces = reader.whole_text(file).split("<post>")[1:]
            posts = (piece.partition("</post>")[0] for piece in pieces)
        yield from (_sentences(blog_post(post)) for post in posts)


def read_yelp(reader: CorpusReader) -> Iterator[Thread]:
    for file in reader.files:
        for row in _reviews(file, reader):
            ratings = {name: row[name] for name in ("stars", "label") if name in row}
            review = yelp_review(reader.text(row["text"], row.place))
            yield _sentences(review, PlacedRow(ratings, row.place))


def read_documents(reader: CorpusReader) -> Iterator[Thread]:
    for file in reader.files:
        if is_table(file):
            for row in reader.records(file, text=["text", "document", "article", "body"]):
                text = reader.text(row["text"], row.place)
                others = {name: cell for name, cell in row.items() if name != "text"}
                yield _sentences(_unwrapped(text), PlacedRow(others, row.place))
        else:
            is_markdown = plain_name(file.name).suffix != ".txt"
            found = passages(reader.whole_text(file), markdown=is_markdown)
            yield _sentences("\n".join(spaced(p.text) for p in found if p.part in IN_WORDS))


def _texts(file: InputFile, reader: CorpusReader, column: str) -> Iterator[str]:
    return (reader.text(row["text"], row.place) for row in reader.records(file, text=[column]))


def _reviews(file: InputFile, reader: CorpusReader) -> Iterator[PlacedRow]:
    """The benchmark's CSV has a label and a text, under no header or under `0,1`."""
    is_csv = plain_name(file.name).suffix == ".csv"
    lines = (line for line in split_lines(file, ",") if any(line.cells)) if is_csv else iter(())
    first = next(lines, None)
    if first is None or not (len(first.cells) == 2 and folded(first.cells[0]).isdigit()):
        yield from reader.records(file, text=["text"])
        return
    for line in chain([] if first.cells[1] == "1" else [first], lines):
        if line.problem or len(line.cells) != 2:
            reader.skips.fault(f"{line.place}: {line.problem or 'give a label and a text'}")
        else:
            yield PlacedRow(dict(zip(("label", "text"), line.cells, strict=True)), line.place)


def _unwrapped(text: str) -> str:
    return "\n".join(map(spaced, re.split(r"\n\s*\n", text)))


def _sentences(text: str, row: PlacedRow | None = None) -> Thread:
    """Each line is a paragraph. A piece with no letter or digit, such as a rule, is no sentence."""
    pieces = (sentence for line in text.splitlines() for sentence in sentences(spaced(line)))
    worded = (piece for piece in pieces if re.search(r"[^\W_]", piece))
    return [Turn(piece, row, place=row.place) if row else Turn(piece) for piece in worded]


FORMATS = {
    "cnn_dailymail": CorpusFormat(read_news, Kind.DOCUMENT, rf".*\.story|{TABLE_FILES}"),
    "blogs": CorpusFormat(read_blogs, Kind.DOCUMENT, rf".*\.xml|{TABLE_FILES}"),
    "yelp": CorpusFormat(read_yelp, Kind.DOCUMENT, r".*review\.json|.*\.(jsonl|csv|parquet)"),
    "documents": CorpusFormat(read_documents, Kind.DOCUMENT, rf".*\.(txt|md)|{TABLE_FILES}"),
}
