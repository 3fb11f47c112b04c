"""Tables as other tools really save them: each reads like a clean one, or is refused by name."""

import datetime
import json
from decimal import Decimal
from pathlib import Path

import numpy as np
import openpyxl
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from hypothesis import given
from hypothesis import strategies as st
from samples import column

from ctxrewrite import CtxRewriteError, read_table
from ctxrewrite.tables import as_table, files
from ctxrewrite.tables.files import InputFile
from ctxrewrite.tables.lists import list_in

CLEAN = [
    {"source": "café – it’s “fine”", "rewrite": "„groß“, 5 €"},
    {"source": 'she said "no"', "rewrite": "no"},
]
CSV = pd.DataFrame(CLEAN).to_csv(index=False)
WORDS = ["it’s", "café", "“so”", "£5", "–", "…", "Grüße", "¿qué?", "à", "ok\n", "12,5", "°C"]
JSON = json.dumps(CLEAN, ensure_ascii=False, indent=1)


@pytest.fixture
def saved(tmp_path):
    def save(content, name="rows.csv"):
        (tmp_path / name).write_bytes(content if isinstance(content, bytes) else content.encode())
        return tmp_path / name

    return save


@given(st.lists(st.text(max_size=40), max_size=8))
def test_a_list_is_read_as_numpy_python_or_json_prints_it(texts):
    for printed in (np.array(texts, object), texts, tuple(texts), json.dumps(texts)):
        assert list_in(str(printed)) == texts


def test_a_list_that_went_from_parquet_to_csv_keeps_its_items(tmp_path):
    pd.DataFrame({"reference": [["He said no.", None, "No he said."]]}).to_parquet(tmp_path / "p")
    pd.read_parquet(tmp_path / "p").to_csv(tmp_path / "rows.csv")
    assert column(read_table(tmp_path / "rows.csv"), "reference") == [
        ["He said no.", "No he said."]
    ]
    assert list_in('c("a, b", "c")') == ["a, b", "c"]


@pytest.mark.parametrize("text", ["[deleted]", "[1]", '("sic")', "['a' or 'b']", "['a'] ['b']"])
def test_text_in_brackets_is_no_list(text):
    assert list_in(text) == text


@pytest.mark.parametrize(("name", "text"), [("rows.csv", CSV), ("rows.json", JSON)])
@pytest.mark.parametrize(
    ("mark", "encoding"),
    [
        *((mark, each) for mark in ("", "\ufeff") for each in ("utf-8", "utf-16-le", "utf-16-be")),
        ("", "cp1252"),
    ],
)
def test_an_encoding_is_found_or_named(saved, name, text, mark, encoding):
    path = saved((mark + text).encode(encoding), name)
    assert list(read_table(path)) == list(read_table(path, encoding=encoding)) == CLEAN


@pytest.mark.parametrize("name", ["rows.json", "rows.jsonl"])
def test_any_other_encoding_can_be_named(saved, name):
    text = '[{"source": "Спасибо"}]' if name == "rows.json" else '{"source": "Спасибо"}'
    path = saved(text.encode("cp1251"), name)
    assert list(read_table(path, encoding="cp1251")) == [{"source": "Спасибо"}]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16-le", "utf-16-be"])
@pytest.mark.parametrize("start", ["\ufeff", "plain\n" * 5, "plain\n" * 14 + "\f" + "plain\n" * 12])
def test_a_file_is_read_right_wherever_its_sample_ends(saved, monkeypatch, encoding, start):
    text = start + "Łukasz 🙂\n" * 30
    path = saved(text.encode(encoding))
    for size in range(110, 140):
        monkeypatch.setattr(files, "_SAMPLE_BYTES", size)
        assert InputFile(str(path)).read_text() == text.removeprefix("\ufeff")


@given(st.lists(st.sampled_from(WORDS)))
def test_everyday_text_is_read_in_each_usual_encoding(tmp_path_factory, words):
    path, text = tmp_path_factory.getbasetemp() / "everyday.txt", " ".join(words) + "\n"
    for encoding in ("utf-8", "utf-16", "cp1252"):
        path.write_bytes(text.encode(encoding))
        assert InputFile(str(path)).read_text() == text


@pytest.mark.parametrize(("name", "text", "line"), [("r.csv", CSV, 3), ("r.json", JSON, 7)])
@pytest.mark.parametrize("stray", [b"\xff", b"\x92"])
def test_one_bad_byte_garbles_nothing_and_its_line_is_named(saved, name, text, line, stray):
    path = saved(text.encode().replace(b"she", b"sh" + stray), name)
    with pytest.raises(CtxRewriteError, match=f"{name}, line {line} is not valid UTF-8"):
        read_table(path)


def test_in_a_file_known_to_be_utf8_a_bad_byte_faults_only_its_row(saved, run):
    path = saved(CSV.encode().replace(b"she", b"sh\xff"))
    good, bad = run("score", path, "--metrics=wer", "--encoding=utf-8").rows
    assert (good["source"], "fault" in good) == (CLEAN[0]["source"], False)
    assert "line 3: 'source' is not valid Unicode" in bad["fault"]


@pytest.mark.parametrize(
    ("content", "name", "message"),
    [
        (CSV.encode("utf-16")[:-3], "rows.csv", "line 3 is not valid UTF-16"),
        (b"PK\x03\x04" + bytes(range(256)), "rows.csv", "is not text"),
        (JSON.replace('"no"\n', '"no",\n'), "rows.json", "line 9: not valid JSON"),
    ],
)
def test_a_damaged_file_is_refused_with_the_place(saved, content, name, message):
    with pytest.raises(CtxRewriteError, match=message):
        read_table(saved(content, name))


def test_a_workbook_says_which_sheet_is_read_and_another_can_be_chosen(run):
    workbook = openpyxl.Workbook()  # Its first sheet stays empty, and is not worth a word.
    for title in ("Old", "May", "June 2"):
        sheet = workbook.create_sheet(title)
        sheet.append(["source", "rewrite"])
        sheet.append(["hi", title])
    workbook["Old"].sheet_state = "hidden"
    workbook.save("book.xlsx")
    first, chosen, wrong = (
        run("score", f"book.xlsx{sheet}", "--metrics=wer") for sheet in ("", "#June 2", "#July")
    )
    assert column(first.rows + chosen.rows, "rewrite") == ["May", "June 2"]
    assert first.err.count("Reading the sheet 'May' and not 'Old', 'June 2'") == 1
    assert "Reading" not in chosen.err
    assert "unknown sheet 'July'" in wrong.err


@pytest.mark.parametrize("separator", [" ", "\t", ",", ";"])
def test_what_r_writes_with_row_names_is_read(saved, separator):
    lines = [['"source"', '"rewrite"']] + [
        [json.dumps(cell, ensure_ascii=False) for cell in (str(number), *row.values())]
        for number, row in enumerate(CLEAN, 1)
    ]
    table = read_table(saved("".join(separator.join(line) + "\n" for line in lines)))
    assert list(table) == [{"column_1": str(n)} | row for n, row in enumerate(CLEAN, 1)]
    assert not any(row.problem for row in table)


def test_row_names_in_an_unquoted_file_are_named_as_a_cause(saved):
    (row,) = read_table(saved("source\trewrite\n1\thi\thello\n"))
    assert "R's row names" in row.problem


@pytest.mark.parametrize("indent", [None, 2])
@pytest.mark.parametrize("orient", [None, "records", "split", "index", "table", "list"])
def test_json_in_each_of_pandas_layouts_is_read(saved, orient, indent):
    frame = pd.DataFrame(CLEAN)
    if orient == "list":
        text = json.dumps(frame.to_dict(orient), indent=indent)
    else:
        text = frame.to_json(orient=orient, indent=indent)
    assert [{c: row[c] for c in frame} for row in read_table(saved(text, "rows.json"))] == CLEAN


def test_objects_as_jq_prints_them_are_rows(saved):
    text = "\n".join(json.dumps(row, indent=2) for row in CLEAN)
    assert list(read_table(saved(text, "rows.json"))) == CLEAN


@pytest.mark.parametrize(
    "row", [{"messages": [{"id": "1"}], "tags": ["a"]}, {"source": "a", "data": [{"id": "1"}]}]
)
def test_one_row_that_holds_lists_stays_one_row(saved, row):
    assert list(read_table(saved(json.dumps(row), "rows.jsonl"))) == [row]


def test_spaces_around_a_name_make_no_second_name(saved):
    rows = [{"system": name, "task": f"{name}\xa0", "source": name} for name in ("ours", "ours ")]
    for table in (as_table(rows), read_table(saved(json.dumps(rows), "rows.json"))):
        assert {*column(table, "system"), *column(table, "task")} == {"ours"}
        assert column(table, "source") == ["ours", "ours "]


def test_parquets_own_types_pass_through(run):
    moment = datetime.datetime(2024, 5, 4, 12, 30, tzinfo=datetime.UTC)
    cells = {
        "raw": b"\x00\xff",
        "audio": {"bytes": b"\x00", "path": "a.wav"},
        "edits": [moment],
        "at": moment.time(),
        "price": Decimal("1.50"),
    }
    table = pa.Table.from_pylist([{"source": "a", "rewrite": "b"} | cells, {"rewrite": "c"}])
    counts = pa.array([[("a", 1)], None], pa.map_(pa.string(), pa.int8()))
    pq.write_table(table.append_column("counts", counts), "in.parquet")
    for output in ("out.parquet", "out.jsonl"):
        run("score", "in.parquet", "--metrics=wer", "-o", output)
    before = pq.read_table("in.parquet")
    assert pq.read_table("out.parquet").select(before.column_names).equals(before)
    assert json.loads(Path("out.jsonl").read_text().splitlines()[0])["raw"] == "AP8="
