"""Plain functions, data frames, `datasets`, `evaluate` and TRL."""

import json
import os
import re
import subprocess
import sys
from pathlib import Path

import jiwer
import pandas as pd
import pytest
import yaml
from samples import ROWS, SMALL_CHAT_MODEL, column

import ctxrewrite
from ctxrewrite import InputError, Scorer, measure, reward_function, summarize

REWRITES, SOURCES, CONTEXTS = (column(ROWS[:3], name) for name in ("rewrite", "source", "context"))
WERS = list(map(jiwer.wer, SOURCES, REWRITES))


def test_a_plain_function_takes_strings_lists_or_columns():
    assert measure("wer", REWRITES[0], source=SOURCES[0]) == WERS[0]
    assert measure("wer", pd.Series(REWRITES, index=[7, 8, 9]), source=SOURCES) == WERS
    assert measure("wer", ["a b", "a"], source="a b") == [0, 0.5]
    assert measure("wer_ref", "a b", reference=["c", "a b"]) == 0
    with pytest.raises(InputError, match="source has 2 items for 3 rewrites"):
        measure("wer", REWRITES, source=SOURCES[:2])


@pytest.mark.tier2
@pytest.mark.parametrize(("name", "options"), [("ctxsimfit", {}), ("ctxquality", {"to": "formal"})])
def test_the_named_functions_give_the_scorers_numbers(name, options):
    function, expected = getattr(ctxrewrite, name), Scorer(name).score(ROWS[:3], **options)
    found = function(REWRITES, SOURCES, CONTEXTS, **options)
    assert found == pytest.approx(column(expected, name), abs=1e-4)
    assert function(REWRITES[0], SOURCES[0], CONTEXTS[:1], **options) == pytest.approx(
        found[0], abs=1e-4
    )


@pytest.mark.parametrize("library", ["pandas", "polars"])
def test_results_go_into_a_data_frame_and_come_back(library):
    scored = Scorer("wer").score([*ROWS[:3] * 40, ROWS[0] | {"kind": "poem"}])
    frame = getattr(scored, f"to_{library}")()
    assert (list(frame["wer"])[:3], "fault" in frame.columns) == (WERS, True)
    assert summarize(frame).rows == summarize(scored).rows
    assert list(getattr(summarize(scored).rows, f"to_{library}")()["rows"]) == [121]


def test_a_reward_is_higher_when_better_and_failing_never_pays():
    reward = reward_function("wer")
    chats = [[{"role": "assistant", "content": text}] for text in ("a b", "a c")]
    assert reward(completions=chats, prompts=["p"] * 2, source=["a b"] * 2) == [0, -0.5]
    too_long, sources = "x" * 1_000_000, ["a b", "a b", None]
    assert reward(["a c", too_long, "a b"], source=sources) == [-0.5, -1, None]


def in_a_process(program, folder):
    """The libraries read their settings as they are imported, and TRL would report its use."""
    offline = {"HF_HUB_OFFLINE": "1", "HF_EVALUATE_OFFLINE": "1", "HF_HUB_DISABLE_TELEMETRY": "1"}
    caches = dict.fromkeys(
        ["HF_MODULES_CACHE", "HF_METRICS_CACHE", "HF_DATASETS_CACHE"], str(folder)
    )
    command, environment = [sys.executable, "-c", program], os.environ | offline | caches
    printed = subprocess.check_output(command, cwd=folder, env=environment, text=True)
    return json.loads(printed.splitlines()[-1])


def test_none_of_those_libraries_is_needed(tmp_path):
    program = """
import json, sys
sys.modules.update(dict.fromkeys(["pandas", "polars", "datasets", "evaluate", "trl"]))
import ctxrewrite as c
c.evaluate_module()
print(json.dumps(c.reward_function("wer")(["a"], source=["b"])))
"""
    assert in_a_process(program, tmp_path) == [-1]


@pytest.mark.tier2
def test_evaluate_loads_the_module_and_datasets_rows_are_scored(tmp_path):
    program = f"""
import json, datasets, evaluate, ctxrewrite as c
rows = datasets.Dataset.from_list({ROWS[:3]})
wer, in_context = (evaluate.load(c.evaluate_module(), name) for name in ("wer", "wer_ctx"))
for row in rows:
    in_context.add(prediction=row["rewrite"], sources=row["source"], contexts=[row["context"]])
print(json.dumps([
    wer.compute(predictions=list(rows["rewrite"]), sources=list(rows["source"])),
    in_context.compute()["scores"],
    [[r["wer"] for r in c.Scorer("wer").score(it)] for it in (rows, rows.to_iterable_dataset())],
    list(evaluate.load(c.evaluate_module()).features[0]),
]))
"""
    result, in_context, of_rows, inputs = in_a_process(program, tmp_path)
    assert (result["scores"], result["wer"]) == (WERS, pytest.approx(sum(WERS) / 3))
    assert result["signature"] == Scorer("wer").signatures["wer"]
    assert in_context == column(Scorer("wer_ctx").score(ROWS[:3]), "wer_ctx")
    assert (of_rows, inputs) == ([WERS, WERS], ["predictions", "sources", "contexts"])


@pytest.mark.tier2
def test_trl_trains_a_tiny_model_on_the_reward(tmp_path, folder_of):
    program = f"""
import json, datasets, transformers as t, trl, ctxrewrite as c
t.set_seed(0)
tokenizer = t.AutoTokenizer.from_pretrained({folder_of(SMALL_CHAT_MODEL)!r})
sizes = dict(hidden_size=8, intermediate_size=8, num_hidden_layers=1, num_attention_heads=1)
t.LlamaForCausalLM(t.LlamaConfig(vocab_size=len(tokenizer), **sizes)).save_pretrained("tiny")
rows = [r | dict(prompt=[dict(role="user", content=r["source"])]) for r in {ROWS[:2]}]
trainer = trl.GRPOTrainer(
    "tiny",
    reward_funcs=c.reward_function("chrf"),
    processing_class=tokenizer,
    train_dataset=datasets.Dataset.from_list(rows),
    args=trl.GRPOConfig(
        "out", max_steps=1, per_device_train_batch_size=4, num_generations=4, logging_steps=1,
        max_completion_length=6, use_cpu=True, bf16=False, report_to="none", save_strategy="no",
    ),
)
trainer.train()
print(json.dumps(trainer.state.log_history[0]))
"""
    logged = in_a_process(program, tmp_path)
    assert 0 < logged["rewards/chrf/mean"] < 100
    assert logged["grad_norm"] > 0


def test_the_citation_file_and_the_bibtex_name_one_paper():
    cited = yaml.safe_load((Path(__file__).parents[1] / "CITATION.cff").read_text())
    paper, bibtex = cited["preferred-citation"], " ".join(ctxrewrite.CITATION.split())
    authors = " and ".join(f"{a['family-names']}, {a['given-names']}" for a in paper["authors"])
    title = re.sub('"(.*)"', r"``\1''", paper["title"])
    assert all(f"{{{each}}}" in bibtex for each in (authors, title, paper["url"], paper["year"]))
