"""Cells become numbers in one place, whichever decimal mark they have."""

import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from ctxrewrite import read_table, write_table
from ctxrewrite.numerals import number_in
from ctxrewrite.tables import as_table


@pytest.mark.parametrize(
    ("cell", "number"),
    [
        *[(cell, 0.75) for cell in ("0.75", "0,75", ",75", " 0,750 ", "75%", "75,0 %", "7,5E-01")],
        *[(cell, 1234.5) for cell in ("1,234.5", "1.234,5", "1 234,5", "1\xa0234,5", "1'234.5")],
        *[("−0,5", -0.5), ("1,234,567", 1234567), ("1234,567", 1234.567), ("1.695", 1.695)],
        *[(cell, None) for cell in ("1,695", "1,2,3", "1, 2", "", "-", "%", ",", "nan", "1,5e999")],
        *[(cell, None) for cell in (None, [1], b"\xff", 10**400)],
    ],
)
def test_a_cells_number(cell, number):
    assert number_in(cell) == number


@given(st.lists(st.integers(-5_000_000, 5_000_000), max_size=8))
def test_decimal_commas_as_pandas_writes_them_are_all_read(tmp_path_factory, thousandths):
    numbers = [0.991, 1.695, *(each / 1000 for each in thousandths)]
    path = tmp_path_factory.mktemp("commas") / "scores.csv"
    frame = pd.DataFrame({"id": "x", "wer": numbers, "bleu": 1.695})
    frame.to_csv(path, sep=";", decimal=",", index=False)
    for table in (read_table(path), as_table(pd.read_csv(path, sep=";"))):
        assert [number_in(row["wer"]) for row in table] == numbers
        assert {number_in(row["bleu"]) for row in table} == {1.695}


@pytest.mark.parametrize("other", ["950", "95.5"])
def test_a_comma_that_may_mark_thousands_is_not_guessed_at(other):
    first, _ = as_table([{"perplexity": "1,695"}, {"perplexity": other}])
    assert number_in(first["perplexity"]) is None


def test_a_number_passes_through_as_it_was_written(tmp_path):
    rows = [{"id": "a", "mine": "0,991"}, {"id": "b", "mine": "1,695"}]
    write_table(as_table(rows), tmp_path / "out.parquet")
    assert list(read_table(tmp_path / "out.parquet")) == rows
