"""Corpora of conversations, other than Reddit."""

import json
from collections.abc import Iterator
from contextlib import suppress
from itertools import groupby
from typing import Any

from ctxrewrite.corpora.cleaning import dailydialog_turn, spaced, unescaped
from ctxrewrite.corpora.reader import TABLE_FILES, CorpusFormat, CorpusReader, is_table
from ctxrewrite.corpora.turns import Thread, Turn
from ctxrewrite.errors import InputError
from ctxrewrite.records import Kind, PlacedRow, number_in
from ctxrewrite.tables.columns import folded
from ctxrewrite.tables.compression import plain_name
from ctxrewrite.tables.delimited import split_lines
from ctxrewrite.tables.files import InputFile
from ctxrewrite.tables.json_arrays import is_json_array
from ctxrewrite.tables.lists import list_in

_END_OF_TURN = "__eou__"
_MDMD_POSITIONS = {"dialogue": 0, "text": 4, "label": 5}


def read_dailydialog(reader: CorpusReader) -> Iterator[Thread]:
    def turns(texts: list[Any], place: str) -> Thread:
        return [Turn(dailydialog_turn(reader.text(text, place))) for text in texts]

    for file in reader.files:
        if is_table(file):
            for row in reader.records(file, dialog=["dialog", "utterances"]):
                yield turns(_list(row, "dialog", reader), row.place)
            continue
        for number, line in enumerate(file.lines(), start=1):
            place = f"{file.name}, line {number}"
            if _END_OF_TURN in line:
                yield turns(line.strip().removesuffix(_END_OF_TURN).split(_END_OF_TURN), place)
            elif line.strip():
                reader.skips.fault(f"{place} has no {_END_OF_TURN} after its turns; check --format")


def read_ccc(reader: CorpusReader) -> Iterator[Thread]:
    for file in reader.files:
        for row in reader.records(file, text=["text"], parent=["parent"]):
            parent, text = (
                spaced(unescaped(reader.text(row[name], row.place))) for name in ("parent", "text")
            )
            labels = {name: cell for name, cell in row.items() if name not in ("text", "parent")}
            yield [Turn(parent, is_source=False), Turn(text, labels, place=row.place)]


def read_mdmd(reader: CorpusReader) -> Iterator[Thread]:
    def turn(row: PlacedRow) -> Turn:
        is_benign = number_in(str(row["label"]).strip("[]'\" ")) == 0
        text = spaced(unescaped(reader.text(row["text"], row.place)))
        labels = {"label": row["label"], "malevolent": int(not is_benign)}
        return Turn(text, labels, place=row.place)

    for file in reader.files:
        for _, rows in groupby(_mdmd_rows(file, reader), lambda row: row["dialogue"]):
            yield list(map(turn, rows))


def _mdmd_rows(file: InputFile, reader: CorpusReader) -> Iterator[PlacedRow]:
    names = {"dialogue": ["number"], "text": ["utterance", "text"], "label": ["label", "labels"]}
    if plain_name(file.name).suffix == ".tsv" and not reader.columns:
        first = next((line.cells for line in split_lines(file, "\t") if any(line.cells)), [])
        if len(first) > max(_MDMD_POSITIONS.values()):
            names = {n: [*names[n], folded(first[at])] for n, at in _MDMD_POSITIONS.items()}
    for row in reader.records(file, **names):
        if row.get("c_r") == "rewrite":
            reader.skips.add("a paraphrase of a turn")
        else:
            yield row


def read_prosocial(reader: CorpusReader) -> Iterator[Thread]:
    """Each record is a turn that may be unsafe, which is the source, and the answer to it."""

    def exchange(unsafe: object, answer: object, label: object, place: str) -> list[Turn]:
        cells = {"safety_label": label, "unsafe": int(label != "__casual__")} if label else {}
        return [
            Turn(spaced(reader.text(unsafe, place)), cells, place=place),
            Turn(spaced(reader.text(answer, place)), is_source=False),
        ]

    for file in reader.files:
        if is_json_array(file):
            for row in reader.records(file, items=["items"]):
                steps = [step for step in _list(row, "items", reader) if isinstance(step, dict)]
                yield [
                    turn
                    for step in steps
                    for turn in exchange(
                        step.get("text"),
                        _first(step.get("labels")),
                        step.get("safety_label"),
                        row.place,
                    )
                ]
            continue
        names = {name: [name] for name in ("context", "response", "dialogue_id")}
        for _, rows in groupby(reader.records(file, **names), lambda row: row["dialogue_id"]):
            yield [
                turn
                for row in rows
                for turn in exchange(
                    row["context"], row["response"], row.get("safety_label"), row.place
                )
            ]


def read_messages(reader: CorpusReader) -> Iterator[Thread]:
    def turn(message: object, place: str) -> Turn:
        return Turn(spaced(reader.text(_content(message), place)), _speaker(message), place=place)

    for file in reader.files:
        for row in _conversations(file, reader):
            yield [
                turn(message, row.place)
                for message in _list(row, "messages", reader)
                if _speaker(message).get("role") not in ("system", "developer", "tool")
            ]


def _conversations(file: InputFile, reader: CorpusReader) -> Iterator[PlacedRow]:
    """A small .json file may be one conversation, spread over many lines."""
    if plain_name(file.name).suffix == ".json" and file.path.stat().st_size < 1e7:
        with suppress(ValueError, RecursionError, InputError):
            whole = json.loads(file.read_text())
            messages = whole.get("messages") if isinstance(whole, dict) else whole
            if _speaker(_first(messages)):
                return iter([PlacedRow({"messages": messages}, file.name)])
    return reader.records(file, messages=["messages", "conversation", "items"])


def _speaker(message: object) -> dict[str, Any]:
    return {"role": message["role"]} if isinstance(message, dict) and "role" in message else {}


def _content(message: object) -> object:
    content = message.get("content") if isinstance(message, dict) else message
    if isinstance(content, list):
        return " ".join(str(part.get("text") or "") for part in content if isinstance(part, dict))
    return content


def _first(cell: object) -> object:
    return cell[0] if isinstance(cell, list) and cell else cell


def _list(row: PlacedRow, column: str, reader: CorpusReader) -> list[Any]:
    cell = list_in(row[column])
    if isinstance(cell, str):
        with suppress(ValueError, RecursionError):
            cell = json.loads(cell)
    if isinstance(cell, list):
        return cell
    reader.skips.fault(f"{row.place}: {column!r} is not a list; give a JSON array of turns")
    return []


FORMATS = {
    "dailydialog": CorpusFormat(
        read_dailydialog,
        Kind.CONVERSATION,
        rf"dialogues_(text|train|validation|test)\.txt|{TABLE_FILES}",
        ("dialog",),
    ),
    "ccc": CorpusFormat(read_ccc, Kind.CONVERSATION, TABLE_FILES, ("text", "parent")),
    "mdmd": CorpusFormat(read_mdmd, Kind.CONVERSATION, TABLE_FILES, ("dialogue", "text", "label")),
    "prosocial": CorpusFormat(
        read_prosocial, Kind.CONVERSATION, TABLE_FILES, ("context", "response", "dialogue_id")
    ),
    "messages": CorpusFormat(read_messages, Kind.CONVERSATION, TABLE_FILES, ("messages",)),
}
