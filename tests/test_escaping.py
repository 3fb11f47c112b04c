"""A user's text stays text in each kind of output. These need no browser and no TeX."""

import csv
from pathlib import Path

import pytest

from ctxrewrite import read_table, write_table


@pytest.fixture
def reported(run, jsonl):
    def report(text, name):
        rows = [
            {"id": 1, "system": system, "source": text, "rewrite": text, "wer": 0.5}
            for system in (text, "base")
        ]
        assert run("report", jsonl(rows), "-o", name).status == 0
        return Path(name).read_text(encoding="utf-8")

    return report


@pytest.mark.parametrize("ending", ["csv", "tsv"])
@pytest.mark.parametrize("text", ["=1+1", "+A1", "-A1", "@sam", "\t=1", "\r=1", "'=1"])
def test_no_cell_or_header_is_a_formula_and_each_comes_back(text, ending, tmp_path):
    rows, path = [{"source": text, "=mine": "-0.5"}], tmp_path / f"rows.{ending}"
    write_table(rows, path)
    with path.open(newline="") as file:
        cells = list(csv.reader(file, delimiter="," if ending == "csv" else "\t"))
    assert cells == [["source", "'=mine"], [f"'{text}", "-0.5"]]
    assert list(read_table(path)) == rows


def test_markup_stays_text_in_the_page(reported):
    page = reported("</script><u>hi", "report.html")
    assert "&lt;/script&gt;&lt;u&gt;hi" in page
    assert "<u>" not in page


def test_what_tex_would_obey_is_escaped(reported):
    table = reported(r"a_b&c%d#e$f{g}\h~i^j", "table.tex")
    assert r"a\_b\&c\%d\#e\$f\{g\}\textbackslash{}h\textasciitilde{}i\textasciicircum{}j" in table


def test_what_markdown_would_obey_is_escaped(reported):
    assert r"| a\|b \*c\* \<u\> |" in reported("a|b *c* <u>", "table.md")
