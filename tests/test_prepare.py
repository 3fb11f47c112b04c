import random
import subprocess
import sys
from collections import Counter

import pytest
from samples import column

from ctxrewrite import Corpus, CtxRewriteError, Preparer
from ctxrewrite.corpora.labelling import ModelLabeller


def comments(scores):
    return [
        {"parent": "Well?", "text": f"This is reply number {n}.", "score": score, "before": 0.9}
        for n, score in enumerate(scores)
    ]


@pytest.fixture
def skewed():
    return comments(random.Random(n).random() ** 3 for n in range(600))


def test_every_window_comes_out_with_no_filter_and_no_model(jsonl):
    path = jsonl([{"parent": "Well?", "text": text} for text in ("No", "word " * 99)])
    script = (
        "import sys, ctxrewrite as c; rows = c.Preparer().prepare(c.Corpus(sys.argv[1], 'ccc'));"
        "print(len(rows), 'torch' in sys.modules)"
    )
    assert subprocess.check_output([sys.executable, "-c", script, path], text=True) == "2 False\n"


def test_a_sample_spans_the_scale_and_gets_the_papers_directions(jsonl, skewed):
    preparer = Preparer("sentiment", sample=60, score_column="score", context_score_column="before")
    rows = preparer.prepare(Corpus(jsonl(skewed), "ccc"))
    assert Counter(int(row["source_strength"] * 6) for row in rows) == dict.fromkeys(range(6), 10)
    assert {(row["source_style"], row["target_style"]) for row in rows} == {
        ("negative", "positive"),
        ("positive", "negative"),
        ("neutral", "positive"),
        ("neutral", "negative"),
    }
    assert set(column(rows, "context_style")) == {"positive"}


@pytest.mark.parametrize("options", [{}, {"task": "formality", "score_column": "score"}])
def test_a_sample_follows_the_seed_and_not_the_order_or_repeats(options, jsonl, skewed):
    def drawn(rows, seed):
        found = Preparer(sample=20, seed=seed, **options).prepare(Corpus(jsonl(rows), "ccc"))
        return column(found, "source")

    assert drawn(skewed, 0) == drawn(skewed[::-1] * 2, 0) != drawn(skewed, 1)


def test_only_toxic_sources_are_detoxed_and_a_shortfall_is_said(run, jsonl):
    path = jsonl(comments(["[0, 0, 1]", "[1, 1, 0]", 1, None]))
    finished = run(
        "prepare", path, "--format=ccc", "--task=toxicity", "--sample=9", "--score-column=Score"
    )
    assert sorted(column(finished.rows, "source_strength")) == [pytest.approx(2 / 3), 1]
    for said in (
        "Only 2 of the 9",
        "Skipped 1: already non-toxic",
        "Skipped 1: it has no style score",
    ):
        assert said in finished.err


@pytest.mark.parametrize("corpus_format", ["ccc", "documents"])
@pytest.mark.parametrize(("cell", "is_a_fault"), [("#DIV/0!", True), ("NA", False), ([], False)])
def test_a_row_with_an_unreadable_score_is_named_once(corpus_format, cell, is_a_fault, run, jsonl):
    rows = [row | {"text": "It is one of many. " * 3} for row in comments([0.1, cell])]
    options = ("--task=sentiment", "--score-column=score", "--context-size=1")
    finished = run("prepare", jsonl(rows), "--format", corpus_format, *options)
    assert set(column(finished.rows, "source_strength")) == {0.1}
    said = " ".join(finished.err.split())
    assert said.count("line 2: 'score' holds") == is_a_fault
    assert finished.status == (3 if is_a_fault else 0)


def test_scores_on_another_scale_need_its_ends(jsonl):
    corpus = Corpus(jsonl(comments([2, 5])), "ccc")
    with pytest.raises(CtxRewriteError, match=r"line 1: .*--score-range"):
        Preparer("sentiment", score_column="score").prepare(corpus)
    rows = Preparer("sentiment", score_column="score", score_range=(1, 5)).prepare(corpus)
    assert column(rows, "source_strength") == [0.25, 1]


def test_a_small_corpus_gets_its_share_of_a_pool(jsonl, skewed):
    small = jsonl(
        [{"text": "It is one of many. " * 3 + f"This one is number {n}."} for n in range(9)],
        "b.jsonl",
    )
    rows = Preparer(sample=10).prepare([Corpus(jsonl(skewed), "ccc"), Corpus(small, "documents")])
    assert Counter(column(rows, "kind")) == {"conversation": 5, "document": 5}


def test_a_small_corpus_gets_its_share_of_a_stratified_pool(jsonl, skewed):
    small = jsonl([row | {"parent": "Small?"} for row in skewed[:12]], "b.jsonl")
    pool = [Corpus(jsonl(skewed), "ccc"), Corpus(small, "ccc")]
    rows = Preparer("sentiment", sample=12, score_column="score").prepare(pool)
    assert Counter(row["context"][0] for row in rows) == {"Well?": 6, "Small?": 6}


def test_the_model_labels_only_a_few_of_many_windows(jsonl, monkeypatch):
    labelled = []
    # A model that finds nothing toxic forces the longest search.
    monkeypatch.setattr(
        ModelLabeller, "of_sources", lambda _, batch: labelled.extend(batch) or [0] * len(batch)
    )
    with pytest.raises(CtxRewriteError, match="already non-toxic: 500"):
        Preparer("toxicity", sample=10).prepare(Corpus(jsonl(comments([0] * 5000)), "ccc"))
    assert len(labelled) == 500


def test_the_built_in_scale_labels_source_and_context(jsonl):
    formal, informal = "The committee has approved your application.", "lol no way dude, thats nuts"
    path = jsonl([{"parent": formal, "text": informal}, {"parent": informal, "text": formal}])
    rows = Preparer("formality").prepare(Corpus(path, "ccc"))
    assert column(rows, "context_style") == column(rows, "target_style") == ["formal", "informal"]
