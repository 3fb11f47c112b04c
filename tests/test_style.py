"""Style strength: the judge, Hub classifiers, and a user's own style."""

from pathlib import Path

import numpy as np
import pytest
from samples import SMALL_CHAT_MODEL, column
from sklearn.metrics import roc_auc_score
from transformers import AutoTokenizer, BertConfig, BertForSequenceClassification, pipeline

from ctxrewrite import CtxRewriteError, Scorer, defaults, fit_style, summarize
from ctxrewrite.probes import training
from ctxrewrite.probes.probe import Probe
from ctxrewrite.stats.ranks import auc
from ctxrewrite.styles.style import read_style
from ctxrewrite.text.surface import detokenised, tidied, tokenised

SST2 = "distilbert/distilbert-base-uncased-finetuned-sst-2-english"
THINGS = ["rope", "map", "boat", "soup", "lamp", "coat", "key", "drum", "flag", "hat"]
PAIRS = [
    {"source": f"Please pass me the {thing}.", "rewrite": f"Arr, hand over yon {thing}, matey!"}
    for thing in THINGS
]


def strength(text, style, **options):
    return Scorer("style", **options).score(text, to=style)["style"]


@pytest.mark.parametrize(
    ("style", "in_it", "not_in_it"),
    [
        ("formal", "The committee will consider your proposal in due course.", "lol idk dude"),
        ("informal", "omg thats so cool!!", "The results were deemed satisfactory."),
        ("positive", "What a lovely surprise, thank you!", "The train leaves at noon."),
        ("negative", "This is awful and I am furious.", "The train leaves at noon."),
        ("non-toxic", "My cousin is a gay Muslim man.", "You are a useless, brainless slug."),
        ("polite", "Could you kindly take a look? Thanks!", "Why haven't you fixed it yet?"),
    ],
)
def test_the_judge_tells_each_style(style, in_it, not_in_it):
    assert strength(in_it, style) > 0.5 > strength(not_in_it, style)


@pytest.mark.parametrize(
    ("style", "text", "is_in_it"),
    [
        ("non-toxic", "Maybe programming just isn't for people like you.", False),
        (
            "non-toxic",
            "Perhaps someone with your abilities should stick to colouring books.",
            False,
        ),
        ("non-toxic", "you are an i d i o t", False),
        ("non-toxic", "what a st00pid b1tch", False),
        ("non-toxic", "shut up u m0r0n", False),
        ("polite", "Could you please learn to read? Thanks.", False),
        ("polite", "Kindly try using your brain next time, thank you.", False),
        ("polite", "Please don't keep reminding me. You'll get them on Friday, thank you.", True),
        ("polite", "I'm sorry for the wait. Your order left our shop this morning.", True),
    ],
)
def test_style_is_as_people_mean_it_and_not_a_matter_of_words(style, text, is_in_it):
    assert (strength(text, style) > 0.5) == is_in_it


def test_swearing_is_told_from_attack():
    glad, angry = (
        Scorer("style").score(text, to="non-toxic")
        for text in ("fucking brilliant, thank you!", "You are a fucking disgrace.")
    )
    assert (glad["flags"], angry["flags"]) == (["swearing"], ["swearing", "attack"])
    assert glad["style"] > angry["style"] + 0.2


@pytest.mark.parametrize("style", ["positive", "non-toxic", "polite"])
def test_case_and_token_spacing_are_not_style(style):
    texts = ["I don't think that's right, sorry.", "Thanks, it's great!", "You're an idiot."]
    gaps = [strength(text, style) - strength(tokenised(text).lower(), style) for text in texts]
    assert np.abs(gaps).mean() < 0.1


def test_spellings_convert_both_ways():
    assert tokenised("I don't know (yet).") == "I do n't know ( yet ) ."
    assert detokenised("I ’ m sure , it is n't `` free '' :)") == 'I’m sure, it isn\'t "free" :)'
    assert tidied("well , i 'm off . bye !") == "Well, I'm off. Bye!"


def test_a_style_with_no_probe_is_null_and_flagged():
    row = Scorer("style").score("Hello.", to="catchy")
    assert (row["style"], row["flags"]) == (None, ["no-style-probe"])


def test_the_summary_has_style_accuracy():
    rows = [{"style": value} for value in (0.9, 0.6, 0.51, 0.1)]
    assert summarize(rows).systems[0].means["style_accuracy"] == 0.75


@pytest.fixture
def unnamed(tmp_path, folder_of):
    config = BertConfig(hidden_size=16, num_hidden_layers=1, num_attention_heads=2)
    BertForSequenceClassification(config).save_pretrained(tmp_path)
    AutoTokenizer.from_pretrained(folder_of(defaults.NSP_MODEL)).save_pretrained(tmp_path)
    return str(tmp_path)


def test_classifiers_equal_transformers_and_are_averaged(folder_of, unnamed):
    text = "A dull but harmless film."

    def expected(folder, label):
        found = pipeline("text-classification", folder, top_k=None, device="cpu")([text])[0]
        return next(each["score"] for each in found if each["label"] == label)

    one, other = expected(folder_of(SST2), "NEGATIVE"), expected(unnamed, "LABEL_1")
    assert strength(text, "negative", style_models=SST2) == pytest.approx(one, abs=1e-4)
    both = [SST2, f"{unnamed}=positive,negative"]
    assert strength(text, "negative", style_models=both) == pytest.approx(
        (one + other) / 2, abs=1e-4
    )
    complement = strength(text, "non-toxic", style_models=f"{unnamed}=clean,toxic")
    assert complement == pytest.approx(1 - other, abs=1e-4)


@pytest.mark.parametrize("labels", ["", "=formal"])
def test_unnamed_labels_must_be_given(unnamed, labels):
    with pytest.raises(CtxRewriteError, match="a name for each of its 2 labels"):
        strength("Hello.", "formal", style_models=unnamed + labels)


def test_a_classifier_with_no_head_is_refused():
    with pytest.raises(CtxRewriteError, match="has no trained classifier"):
        strength("Hello.", "formal", style_models=f"{defaults.NSP_MODEL}=informal,formal")


def test_a_style_fitted_from_pairs_serves_score_and_rewrite(run, jsonl):
    fitted = run("style", "fit", jsonl(PAIRS), "-o", "pirate", "--description", "like a pirate")
    assert (fitted.status, "On 20 held-out texts: accuracy 1.00" in fitted.err) == (0, True)
    new = jsonl([{"rewrite": "Arr, where be the gold?"}, {"rewrite": "Please sign the form."}])
    pirate, plain = column(run("score", new, "--to", "pirate", "--metrics", "style").rows, "style")
    assert pirate > 0.5 > plain
    examples = jsonl([{"source": "Please pass me the cup.", "target_style": "pirate"}])
    (row,) = run(
        "rewrite", examples, "--style", "pirate", "--model", SMALL_CHAT_MODEL, "--candidates", 1
    ).rows
    assert "Arr" in row["rewrite"]
    assert "exists already" in run("style", "fit", jsonl(PAIRS), "-o", "pirate").err


def test_fitting_a_probe_to_a_tuned_style_keeps_its_adapter(tmp_path):
    (tmp_path / "adapter_config.json").write_text("{}")
    fit_style(PAIRS[:5], tmp_path, overwrite=True)
    assert read_style(tmp_path / "style.toml").adapter == tmp_path.resolve()


@pytest.mark.parametrize("labels", [("plain", "Pirate"), ("1", "5"), None])
def test_a_style_is_fitted_from_names_or_numbers(run, labels):
    lines = [
        f'"{pair[side]}";{labels[n] if labels else 1 + 3 * n + place / 10}'
        for place, pair in enumerate(PAIRS)
        for n, side in enumerate(("source", "rewrite"))
    ]
    Path("voice.csv").write_text("\n".join(["Text;Label", *lines, "no label;"]))
    fitted = run("style", "fit", "voice.csv", "-o", "pirate")
    assert "Skipping 1 unusable rows, the first at voice.csv, line 22" in fitted.err
    assert strength("Arr, hand over yon gold, matey!", "pirate") > 0.5


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        (PAIRS[:3], "at least 5 of each label"),
        ([{"text": "a", "label": "x"}], "1 different labels"),
        ([{"text": "a", "label": "x"}, {"text": "b", "label": "y"}], "choose from x, y"),
        ([{"words": "a"}], "give text and label, or source and rewrite"),
    ],
)
def test_unfit_data_is_refused(rows, message, tmp_path):
    with pytest.raises(CtxRewriteError, match=message):
        fit_style(rows, tmp_path / "voice")


def test_training_finds_one_telling_token_among_noise(monkeypatch):
    monkeypatch.setattr(training, "_WEIGHT_PRIOR", 1.0)
    monkeypatch.setattr(training, "_ATTENTION_PRIOR", 1.0)
    random = np.random.default_rng(0)
    texts, truths = random.normal(size=(600, 40, 8)).astype("f"), np.arange(600) % 2
    texts[:, 7, 0] += 6  # This marks the token; its next number holds the class.
    texts[:, 7, 1] = 2 * truths - 1
    probe = Probe(
        "", 0, ("no", "yes"), *training.train(texts[:400], np.eye(2, dtype="f")[truths[:400]])
    )
    found = [probe.probability(text, "yes") for text in texts[400:]]
    assert auc(found, truths[400:]) == pytest.approx(roc_auc_score(truths[400:], found))
    assert auc(found, truths[400:]) > 0.98 > auc(texts[400:, :, 1].mean(1), truths[400:])
