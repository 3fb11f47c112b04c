"""What editing leaves in a table gives the clean result, or a message that names the row."""

from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from simulation import rewrites

from ctxrewrite import CtxRewriteError, correlate, create_study, read_table
from ctxrewrite.styles.labels import read_training_set
from ctxrewrite.tables import as_table
from ctxrewrite.tables.identity import Examples, subject_of
from ctxrewrite.tables.judgments import read_judgments

SCORES = "id;system;wer\n1;ours;0,5\n1;base;0,25\n2;ours;0,5\n2;base;0,75\n"


@pytest.mark.parametrize("column", ["id", "system", "task", "system_a", "rater"])
def test_an_accent_stored_apart_makes_no_second_name(column):
    assert {row[column] for row in as_table([{column: "Zoë"}, {column: "Zoe\u0308 "}])} == {"Zoë"}


def test_an_option_finds_a_name_whose_accent_is_stored_apart(run, jsonl):
    name = "zoe\u0308"
    rows = [row | {"system": row["system"].replace("ours", name), "wer": 0} for row in rewrites(2)]
    assert run("report", jsonl(rows), "--baseline", name, "-o", "table.md").status == 0
    create_study(rows, "study.db", systems=[name, "theirs"], pick="random")
    labelled = as_table([{"text": "hi", "label": label} for label in (name, "other")])
    for style, label in ((name, None), ("mine", name)):
        assert read_training_set(labelled, style, label).target == "zoë"


@pytest.mark.parametrize(
    ("line", "said"),
    [
        ("Total;;2,0", "rows.csv, line 6: a row of totals"),
        (";;2,0", "count as (unnamed), the first at rows.csv, line 6"),
        ("3;OURS;0,5", "'OURS' at rows.csv, line 6 counts as another system than 'ours'"),
    ],
)
def test_a_row_that_would_change_a_comparison_is_named(line, said, run):
    Path("rows.csv").write_text(f"{SCORES}{line}\n")
    assert said in " ".join(run("report", "rows.csv", "-o", "table.md").err.split())


def test_only_a_last_row_of_figures_is_taken_for_totals(tmp_path):
    (tmp_path / "rows.csv").write_text("text,label\nmean,1\ntotal,rude\n")
    assert not any(row.problem for row in read_table(tmp_path / "rows.csv"))


def test_a_judgment_of_a_system_in_another_letter_case_is_named(caplog):
    row = {"id": 1, "system_b": "base", "rater": "r", "dimension": "fit", "choice": "a"}
    read_judgments([row | {"system_a": "ours"}, row | {"system_a": "Ours"}])
    assert "'Ours' at row 2 counts as another system than 'ours'" in caplog.text


def test_a_task_in_another_letter_case_is_one_group():
    tasks = ["Formality", "formality"] * 3
    rows = [{"task": task, "wer": n, "human": n} for n, task in enumerate(tasks)]
    (found,) = correlate(rows, human="human", by="task", resamples=10)
    assert (found["task"], found["n"]) == ("formality", 6)


def test_one_bad_cell_does_not_turn_a_scale_into_classes():
    rows = [{"text": "hi", "label": label} for label in ("1", "2", "#DIV/0!", "5")]
    with pytest.raises(CtxRewriteError, match="row 3: the label '#DIV/0!' is not a number"):
        read_training_set(as_table(rows), "formal", None)


def keys(*rows):
    return Examples().keys([subject_of(row) for row in as_table(rows)])


@pytest.mark.parametrize(
    "column", ["corpus", "task", "target_style", "source", "context", "reference"]
)
def test_rows_with_one_id_pair_unless_a_filled_cell_truly_differs(column):
    def pairs(cell):
        return len({*keys({"id": 1, column: "a café"}, {"id": 1, column: cell})}) == 1

    assert not pairs("a bar")
    assert all(map(pairs, ["A  CAFE\u0301", ["a", "café"], "", None]))


def test_gaining_a_reference_makes_no_other_example():
    assert len({*keys(*({"id": 1, "source": "a", "reference": r} for r in "bc"))}) == 1


def test_rows_with_no_id_and_no_text_pair_with_nothing():
    assert len({*keys({"wer": 1}, {"wer": 1})}) == 2


def test_a_users_columns_and_bytes_pass_through_rewrite(run, server):
    own = {"style": "casual", "meaning": 4, "raw": b"\x00"}
    pq.write_table(pa.Table.from_pylist([{"source": "hi", "rewrite": "yo"} | own]), "in.parquet")
    model = ("--model", "m", "--base-url", server.url, "--candidates", 1)
    run("rewrite", "in.parquet", "--to", "formal", *model, "-o", "out.parquet")
    assert pq.read_table("out.parquet").select(list(own)).to_pylist() == [own]
