"""Tuning on a user's pairs. The tiny model shows the workings, and a real one that it learns."""

import json
import shutil
from dataclasses import replace
from functools import partial

import peft
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from mock_server import says
from safetensors.torch import load_file
from samples import SMALL_CHAT_MODEL, column
from tiny_model import PAIRS, as_a_herald, save_tiny_model, tiny_adapter
from transformers import AutoModelForCausalLM, AutoTokenizer

from ctxrewrite import Endpoint, ModelError, OutputError, Rewriter, export_model, read_table, tune
from ctxrewrite.models import adapters, descent
from ctxrewrite.models.adapters import ADAPTER_WEIGHTS
from ctxrewrite.models.lora import LoraTrainer
from ctxrewrite.styles.style import read_style
from ctxrewrite.tables import as_table
from ctxrewrite.tuning.pairs import read_pairs

FEW = PAIRS[:20]
PROMPT = "Context: Any news?\nMessage: it rains\nSame message, herald:"


@pytest.fixture(scope="module")
def tiny(tmp_path_factory):
    return save_tiny_model(tmp_path_factory.mktemp("tiny"))


@pytest.fixture(scope="module")
def tune_tiny(tiny):
    return partial(tune, model=tiny, epochs=2, learning_rate=0.01, precision="exact", device="cpu")


@pytest.fixture(scope="module")
def herald(tune_tiny, tmp_path_factory):
    return tune_tiny(FEW, tmp_path_factory.mktemp("styles") / "herald")


def weights(folder):
    return (folder / ADAPTER_WEIGHTS).read_bytes()


def with_adapter(folder):
    return peft.AutoPeftModelForCausalLM.from_pretrained(folder, dtype="float32")


def greedy(model, tokenizer, prompt, tokens):
    given = tokenizer(prompt, return_tensors="pt")
    output = model.generate(**given, do_sample=False, max_new_tokens=tokens)
    return tokenizer.decode(output[0, given.input_ids.shape[1] :], skip_special_tokens=True)


def reply_of(*model, to):
    rewriter = Rewriter(*model, candidates=1, precision="exact", device="cpu")
    return rewriter.rewrite("it rains", context="Any news?", to=to).raw_reply


def interrupt_after(rows):
    def on_progress(now):
        if now.activity == "Tuning" and now.done >= rows:
            raise KeyboardInterrupt

    return on_progress


def test_the_held_out_loss_is_that_of_transformers(herald, tiny):
    tokenizer, rows = (
        AutoTokenizer.from_pretrained(tiny),
        read_table(herald.folder / "held_out.jsonl"),
    )

    def loss(model):
        total = tokens = 0
        for row in rows:
            lines = [*(f"Context: {turn}" for turn in row["context"]), f"Message: {row['source']}"]
            prompt = tokenizer.encode("\n".join([*lines, "Same message, herald:"]))
            reply = tokenizer.encode(f" {row['reference']}</s>", add_special_tokens=False)
            ids, labels = torch.tensor([[prompt + reply], [[-100] * len(prompt) + reply]])
            total += model(input_ids=ids, labels=labels).loss.item() * len(reply)
            tokens += len(reply)
        return pytest.approx(total / tokens, abs=0.005)

    assert (herald.trained_on, herald.held_out, herald.left_out) == (18, 2, 0)
    assert herald.loss_before == loss(AutoModelForCausalLM.from_pretrained(tiny, dtype="float32"))
    assert herald.loss_after == loss(with_adapter(herald.folder))
    assert herald.loss_after < herald.loss_before


def test_the_folder_is_a_style_and_an_adapter_wherever_it_is_moved(herald, tiny, tmp_path):
    moved = shutil.copytree(herald.folder, tmp_path / "elsewhere")
    expected = greedy(with_adapter(moved), AutoTokenizer.from_pretrained(tiny), PROMPT, 52)
    assert read_style(moved / "style.toml").adapter == moved
    assert reply_of(to=moved) == reply_of(moved, to=moved) == expected


@pytest.mark.parametrize("precision", ["exact", pytest.param("fast", marks=pytest.mark.tier2)])
def test_resuming_gives_the_same_adapter(tune_tiny, tmp_path, monkeypatch, precision):
    monkeypatch.setattr(descent, "_SECONDS_BETWEEN_CHECKPOINTS", 0)
    train, seen = partial(tune_tiny, FEW, name="herald", precision=precision), []
    whole = train(tmp_path / "whole")
    with pytest.raises(KeyboardInterrupt):
        train(tmp_path / "parts", on_progress=interrupt_after(24))
    with pytest.raises(OutputError, match="other pairs or settings"):
        train(tmp_path / "parts", seed=1)
    resumed = train(tmp_path / "parts", on_progress=seen.append)
    assert [(each.done, each.total) for each in seen] == [(30, 36), (36, 36)]
    assert weights(resumed.folder) == weights(whole.folder)
    assert resumed == replace(whole, folder=resumed.folder)
    assert not list(resumed.folder.glob("*.checkpoint"))


@pytest.mark.tier2
def test_a_finished_run_is_kept_until_it_is_overwritten(herald, tune_tiny, tmp_path):
    folder = shutil.copytree(herald.folder, tmp_path / "copy")
    assert tune_tiny(FEW, folder, on_progress=interrupt_after(0)).loss_after == herald.loss_after
    with pytest.raises(OutputError, match="--overwrite"):
        tune_tiny(PAIRS[1:21], folder)
    before = reply_of(to=folder)
    tune_tiny(PAIRS[1:21], folder, overwrite=True, seed=1)
    assert reply_of(to=folder) != before


def test_by_default_it_goes_on_from_the_shipped_rewriter(tmp_path, monkeypatch, run, jsonl):
    shipped = tiny_adapter(tmp_path / "shipped")
    monkeypatch.setattr(adapters, "SHIPPED_REWRITER", shipped)
    finished = run("tune", jsonl(FEW), "-o", "herald", "--epochs", 1, "--learning-rate", 1e-5)
    assert (finished.status, finished.out) == (0, "")
    assert "Tuned on 18 pairs. On 2 held-out pairs" in finished.err
    assert "--to ./herald" in finished.err
    start, end = (load_file(tmp_path / name / ADAPTER_WEIGHTS) for name in ("shipped", "herald"))
    torch.testing.assert_close(end, start, atol=1e-3, rtol=0, check_dtype=False)


def test_a_style_in_the_folder_keeps_all_that_it_had(tune_tiny, tmp_path, request):
    folder = shutil.copytree(request.path.parent / "stored/1/style", tmp_path / "voice")
    before = read_style(folder / "style.toml")
    assert tune_tiny(FEW, folder, epochs=1).styles == ["stored"]
    assert read_style(folder / "style.toml") == replace(before, adapter=folder)
    assert str(tmp_path) not in (folder / "style.toml").read_text()


def test_several_styles_give_an_adapter_and_bad_rows_are_counted(tune_tiny, tmp_path):
    rows = [row | {"target_style": ("formal", "Polite")[n % 2]} for n, row in enumerate(FEW)]
    faults = [{"rewrite": " "}, {"status": "unverified"}, {"target_style": None}, {"kind": "poem"}]
    rows += [rows[0] | fault for fault in (*faults, {"source": "word " * 200})]
    tuning = tune_tiny(rows, tmp_path / "both", epochs=1)
    assert (tuning.styles, tuning.trained_on, tuning.left_out) == (["formal", "polite"], 18, 5)
    assert not (tuning.folder / "style.toml").exists()


@given(st.lists(st.integers(0, 60)))
def test_no_source_is_on_both_sides(more):
    rows = [{"source": f"Text {n}", "rewrite": "x"} for n in range(20)]
    rows += [{"source": f" text  {n}", "rewrite": "y"} for n in more]
    seen, unseen = read_pairs(as_table(rows), "any").split()
    numbers = [{pair.example.source.split()[1] for pair in side} for side in (seen, unseen)]
    assert len(seen) + len(unseen) == len(rows)
    assert len(numbers[0]) > len(numbers[1]) >= 2
    assert not numbers[0] & numbers[1]


@pytest.mark.parametrize(
    ("rows", "options", "message"),
    [
        (FEW[:19] * 2, "", "has 19 usable pairs with different sources; tuning needs at least 20"),
        ([*FEW[:19], {"source": "a"}], "", "'rewrite' is empty); tuning needs"),
        ([{"source": "a", "target": "b"}], "", "no 'rewrite' column, which tuning needs"),
        ([{"text": "a", "rewrite": "b"}], "", "--column source=NAME"),
        ([row | {"target_style": "ab"[n % 2]} for n, row in enumerate(FEW)], "", "'a' is unknown"),
        (FEW, "--epochs 0", "make it 1 or more"),
        (FEW, "--learning-rate nan", "between 0 and 1"),
        (FEW, "-o .", "holds other files"),
        (FEW, "-o rows.jsonl", "cannot write"),
    ],
)
def test_bad_input_gets_one_clear_line(run, jsonl, tiny, tmp_path, rows, options, message):
    finished = run("tune", jsonl(rows), "-o", "herald", "--model", tiny, *options.split())
    assert (finished.status, finished.err.count("\n")) == (1, 1)
    assert message in finished.err
    assert not (tmp_path / "herald").exists()


def test_a_loss_that_diverges_saves_no_adapter(tune_tiny, tmp_path, monkeypatch):
    loss = LoraTrainer._loss
    monkeypatch.setattr(LoraTrainer, "_loss", lambda *given: loss(*given) * torch.nan)
    with pytest.raises(ModelError, match="lower --learning-rate"):
        tune_tiny(FEW, tmp_path / "herald")
    assert not list((tmp_path / "herald").iterdir())


@pytest.mark.tier2
@pytest.mark.parametrize(
    "config",
    [
        peft.LoraConfig(task_type="CAUSAL_LM", init_lora_weights=False, use_dora=True),
        peft.LoraConfig(
            task_type="CAUSAL_LM", init_lora_weights=False, modules_to_save=["lm_head"]
        ),
        peft.IA3Config(task_type="CAUSAL_LM", init_ia3_weights=False),
    ],
    ids=["dora", "own-head", "ia3"],
)
def test_any_adapter_rewrites_and_can_be_tuned_further(config, herald, tune_tiny, tmp_path):
    folder = tiny_adapter(tmp_path / "theirs", config).folder
    tokenizer = AutoTokenizer.from_pretrained(folder / "base")
    assert reply_of(folder, to=herald.folder) == greedy(with_adapter(folder), tokenizer, PROMPT, 52)
    tuning = tune_tiny(FEW, tmp_path / "ours", model=folder, epochs=1)
    assert tuning.loss_after < tuning.loss_before


def test_the_export_writes_what_the_adapter_does(herald, run, tmp_path):
    assert run("export", herald.folder, "-o", "merged", "--dtype", "float32").status == 0
    model, tokenizer = (
        each.from_pretrained("merged") for each in (AutoModelForCausalLM, AutoTokenizer)
    )
    assert not list(tmp_path.glob("merged/adapter*"))
    expected = reply_of(to=herald.folder)
    assert greedy(model, tokenizer, PROMPT, 52) == reply_of("merged", to=herald.folder) == expected
    for arguments, message in [
        ((herald.folder, "-o", "merged"), "exists already"),
        (("merged", "-o", "again"), "found no adapter_config.json"),
        ((herald.folder, "-o", "again", "--dtype", "int4"), "unknown dtype"),
    ]:
        assert message in run("export", *arguments).err


@pytest.mark.tier2
def test_an_adapter_of_another_tool_keeps_its_chat_template(tmp_path):
    adapter = tiny_adapter(tmp_path / "theirs", is_tuned=False)
    merged = export_model(adapter.folder, tmp_path / "merged", dtype="float16")
    ours, base = (AutoTokenizer.from_pretrained(each) for each in (merged, adapter.base))
    assert ours.chat_template == base.chat_template
    assert AutoModelForCausalLM.from_pretrained(merged).dtype == torch.float16
    assert not (merged / "ctxrewrite.json").exists()


def test_a_server_gets_the_very_tokens_that_were_trained_on(
    tune_tiny, server, tmp_path, monkeypatch
):
    odd = [
        {"context": ["old " * 200, "Two\nlines?"], "source": ' "no", said\n\nZoë '},
        {"context": ["It was built.", "It fell."], "source": "Pity.", "kind": "document"},
        {"source": "No context."},
    ]
    trained, encode = [], LoraTrainer.encode
    monkeypatch.setattr(
        LoraTrainer, "encode", lambda *given: trained.append(encode(*given)) or trained[-1]
    )
    pairs = [*(row | {"rewrite": "x"} for row in odd), *FEW[3:]]
    folder = tune_tiny(pairs, tmp_path / "herald", epochs=1).folder
    tokenizer = AutoTokenizer.from_pretrained(export_model(folder, tmp_path / "merged"))

    server.answer = lambda _: says(" Hark!\nSame message, herald: And again.")
    for completion in (True, False):
        endpoint = Endpoint("m", server.url, completion=completion, concurrency=1)
        rows = Rewriter(endpoint, tuned=True, candidates=1).rewrite(odd, to=folder)
        assert column(rows, "rewrite") == ["Hark!"] * 3
    as_text = [tokenizer.encode(sent["prompt"]) for sent in server.requests[:3]]
    as_chat = [
        tokenizer.apply_chat_template(sent["messages"], add_generation_prompt=True).input_ids
        for sent in server.requests[3:]
    ]
    assert as_text == as_chat == [list(each.prompt) for each in trained[:3]]


@pytest.mark.tier2
def test_a_real_model_learns_a_made_up_style(tmp_path):
    tuning = tune(PAIRS, tmp_path / "herald", model=SMALL_CHAT_MODEL, learning_rate=2e-3)
    assert tuning.loss_after < tuning.loss_before / 10

    unseen = ["the printer is broken", "we need more chairs", "her cat ran away", "it may snow"]
    rows = [{"source": source, "context": "How are things?"} for source in unseen]
    rewritten = Rewriter(candidates=1).rewrite(rows, to=tuning.folder)
    assert column(rewritten, "rewrite") == list(map(as_a_herald, unseen))

    merged = export_model(tuning.folder, tmp_path / "merged")
    loaded = (each.from_pretrained(merged) for each in (AutoModelForCausalLM, AutoTokenizer))
    assert greedy(*loaded, PROMPT, 30) == f" {as_a_herald('it rains')}"
    assert json.loads((merged / "config.json").read_text())["rope_theta"] == 100_000
