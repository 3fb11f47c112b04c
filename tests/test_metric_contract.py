"""What holds for every registered metric."""

import math
import random
from collections import Counter

import pytest
from samples import ROWS, column

from ctxrewrite import Scorer
from ctxrewrite.metrics import scorer
from ctxrewrite.metrics.options import ScoreOptions
from ctxrewrite.metrics.registry import METRICS, SETS
from ctxrewrite.models import pool
from ctxrewrite.models.encoder import Encoder
from ctxrewrite.models.hardware import Hardware


def complete(row):
    row = row | {"reference": ["A model-written reference."], "target_style": "formal"}
    for name in ("context", "source", "rewrite", "reference"):
        row[f"{name}_amr"] = f"(s / say :ARG1 (w / word-{len(row[name]) % 3}))"
    return row


ORDINARY = [complete(row) for row in ROWS[:4]]
ODD = {
    "non-latin": ORDINARY[0] | {"source": "Спасибо большое", "rewrite": "非常感谢 🙂"},
    "invisible": ORDINARY[0] | {"rewrite": "\u200b"},
    "no words": ORDINARY[0] | {"source": "", "rewrite": "?"},
    "long context": ORDINARY[0] | {"context": "The river rose again and again. " * 170},
    "long rewrite": ORDINARY[0] | {"rewrite": "again and " * 700},
    "empty": ORDINARY[0] | {"rewrite": " "},
    "missing": ORDINARY[0] | {"rewrite": None, "rewrite_amr": None},
}
every_metric = pytest.mark.parametrize("name", SETS["all"])


def close_to(values):
    return pytest.approx(values, abs=2e-5, rel=2e-5)


@pytest.fixture(scope="module")
def together():
    return Scorer("all").score([*ORDINARY, *ODD.values()])


@every_metric
def test_a_score_is_the_same_alone_shuffled_and_in_any_batch(name, together, monkeypatch):
    expected = column(together[:4], name)
    order = random.Random(0).sample(range(4), 4)
    shuffled = Scorer(name).score([ORDINARY[n] for n in order])
    assert column(shuffled, name) == close_to([expected[n] for n in order])
    monkeypatch.setattr(scorer, "_CHUNK_ROWS", 1)
    monkeypatch.setattr(Hardware, "batch_tokens", 1)
    assert column(Scorer(name).score(ORDINARY[:2]), name) == close_to(expected[:2])


@every_metric
def test_the_declared_columns_are_enough_and_each_is_needed(name):
    needs = METRICS[name](ScoreOptions()).needs
    bare = {column: ORDINARY[0][column] for column in needs}
    enough, *lacking = Scorer(name).score([bare, *(bare | {column: None} for column in needs)])
    assert math.isfinite(enough[name])
    for column_name, row in zip(needs, lacking, strict=True):
        assert row[name] is None
        assert f"no-{column_name.replace('_', '-')}" in row["flags"]


@every_metric
def test_odd_text_gets_a_number_or_a_reason(name, together):
    odd = dict(zip(ODD, together[4:], strict=True))
    for case in ("non-latin", "invisible", "no words", "long context"):
        assert math.isfinite(odd[case][name]), case
    assert "context-trimmed" in odd["long context"]["flags"]
    assert "too-long" in odd["long rewrite"]["flags"]
    assert odd["long rewrite"][name] is None or math.isfinite(odd["long rewrite"][name])
    assert odd["missing"][name] is None


@every_metric
def test_an_empty_rewrite_scores_the_worst_or_null(name):
    unbounded = {"perplexity": None, "coherence": None, "nsp_margin": None, "wer": 1}
    (row,) = Scorer(name).score([ODD["empty"]])
    assert row[name] == unbounded.get(name, unbounded.get(name.partition("_")[0], 0))
    assert "empty" in row["flags"]


@every_metric
def test_the_signature_names_the_metric_and_the_version(name):
    signature = Scorer(name).signatures[name]
    assert signature.startswith(f"{name}|")
    assert "|version:" in signature


def test_each_model_loads_once_and_each_text_is_encoded_once(monkeypatch, empty_pool):
    loads, encodings = Counter(), []
    locate, token_vectors = pool.locate, Encoder.token_vectors
    monkeypatch.setattr(
        pool, "locate", lambda name, *rest: loads.update([name]) or locate(name, *rest)
    )
    monkeypatch.setattr(
        Encoder,
        "token_vectors",
        lambda self, texts: encodings.extend(texts) or token_vectors(self, texts),
    )
    three_systems = [ORDINARY[0] | {"rewrite": row["rewrite"]} for row in ROWS[:3]]
    Scorer("bertscore,bertscore_ctx,style,ctxsimfit").score(three_systems)
    assert len(encodings) == 5  # The source, the context with the source, and three rewrites.
    Scorer("all").score(three_systems)
    assert set(loads.values()) == {1}
