import pytest

from ctxrewrite import summarize


def test_failing_a_hard_row_does_not_win():
    steady, dodging = summarize(
        [
            {"id": "easy", "system": "steady", "nsp": 0.9},
            {"id": "hard", "system": "steady", "nsp": 0.1},
            {"id": "easy", "system": "dodging", "nsp": "0.8", "status": "ok"},
            {"id": "hard", "system": "dodging", "nsp": "", "status": "refused"},
        ]
    ).systems
    assert (steady.means, steady.counts, steady.share_not_ok) == ({"nsp": 0.9}, {"nsp": 1}, 0)
    assert (dodging.means, dodging.rows, dodging.share_not_ok) == ({"nsp": 0.8}, 2, 0.5)


def test_systems_with_no_id_in_common_are_said_to_be_unpaired():
    summary = summarize(
        [{"id": 1, "system": "a", "nsp": 0.2}, {"id": 2, "system": "b", "nsp": 0.4}]
    )
    assert summary.unpaired == ["nsp"]
    assert [system.means["nsp"] for system in summary.systems] == [0.2, 0.4]


def test_rows_with_no_system_are_one_group():
    (only,) = summarize([{"nsp": 0.2}, {"nsp": 0.4}, {"nsp": None}]).systems
    assert only.means["nsp"] == pytest.approx(0.3)


def test_rows_with_no_id_that_repeat_a_source_are_averaged():
    rows = [
        {"system": 0, "source": source, "nsp": score}
        for source, score in [("twice", 0.0), ("twice", 0.2), ("once", 0.9)]
    ]
    (only,) = summarize(rows, metrics="NSP").systems
    assert (only.system, only.means, only.counts) == ("0", {"nsp": 0.5}, {"nsp": 2})


def test_a_system_that_mixes_models_is_warned_of():
    rows = [{"system": "final", "model": f"{run}/final", "nsp": 0.5} for run in "ab"]
    assert "final mixes 2 models" in summarize(rows).notes[0]
