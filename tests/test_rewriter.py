"""Rewriting, on a real but very small chat model."""

import shutil
from dataclasses import asdict

import pytest
import torch
from samples import ROWS, SMALL_CHAT_MODEL, column
from transformers import AutoConfig, AutoModelForCausalLM, AutoTokenizer

from ctxrewrite import CtxRewriteError, Rewriter, defaults
from ctxrewrite.llm.generator import Reply
from ctxrewrite.llm.local import LocalGenerator
from ctxrewrite.models.pool import Models
from ctxrewrite.styles.catalog import Catalog

EXAMPLES = [{"context": row["context"], "source": row["source"]} for row in ROWS[:4]]
CONDITIONS = ["contextual", "non-contextual", "random-context"]


class Recording(LocalGenerator):
    def __init__(self, model=SMALL_CHAT_MODEL):
        super().__init__(model, Models("cpu"))
        self.prompts = []

    def generate(self, prompts):
        self.prompts += prompts
        return super().generate(prompts)


class Refusing(Recording):
    def generate(self, prompts):
        self.prompts += prompts
        return [Reply("I'm sorry, but I can't assist with that.") for _ in prompts]


def whole_text(prompt):
    return "\n".join(message.content for message in prompt.messages)


def test_batched_decoding_equals_transformers_generate(folder_of):
    generator = Recording()
    rows = Rewriter(generator, shots=2, candidates=1).rewrite(EXAMPLES, to="formal")
    tokenizer = AutoTokenizer.from_pretrained(folder_of(SMALL_CHAT_MODEL))
    model = AutoModelForCausalLM.from_pretrained(folder_of(SMALL_CHAT_MODEL), dtype=torch.float32)
    for row, prompt in zip(rows, generator.prompts, strict=True):
        chat = [asdict(message) for message in prompt.messages]
        text = tokenizer.apply_chat_template(chat, tokenize=False, add_generation_prompt=True)
        inputs = tokenizer(text + prompt.reply_start, return_tensors="pt")
        output = model.generate(**inputs, do_sample=False, max_new_tokens=prompt.max_tokens)
        said = tokenizer.decode(output[0, inputs.input_ids.shape[1] :], skip_special_tokens=True)
        assert row["raw_reply"].rstrip() == prompt.reply_start + said.partition("\n")[0].rstrip()


@pytest.mark.parametrize(
    "architecture", ["gpt2", "gpt_neox", "mistral", "qwen2", "qwen3", "smollm3", "bloom"]
)
def test_a_base_model_of_any_architecture_equals_generate(architecture, folder_of, tmp_path):
    tokenizer = AutoTokenizer.from_pretrained(folder_of(defaults.LANGUAGE_MODEL))
    sizes = {"hidden_size": 32, "intermediate_size": 32, "head_dim": 8, "initializer_range": 0.5}
    counts = {"num_hidden_layers": 2, "num_attention_heads": 4, "num_key_value_heads": 2}
    ends = dict.fromkeys(["bos_token_id", "eos_token_id", "pad_token_id"], tokenizer.eos_token_id)
    config = AutoConfig.for_model(
        architecture, vocab_size=len(tokenizer), **sizes, **counts, **ends
    )
    torch.manual_seed(0)
    model = AutoModelForCausalLM.from_config(config).eval()
    model.save_pretrained(tmp_path)
    tokenizer.save_pretrained(tmp_path)
    generator = Recording(str(tmp_path))
    rows = Rewriter(generator, candidates=1).rewrite(
        EXAMPLES[:3], to="formal", condition=CONDITIONS[1]
    )
    for row, prompt in zip(rows, generator.prompts, strict=True):
        assert prompt.text.count('Paraphrase: "') == 11
        ids = AutoTokenizer.from_pretrained(tmp_path)(prompt.text, return_tensors="pt").input_ids
        said = tokenizer.decode(
            model.generate(ids, do_sample=False, max_new_tokens=8)[0, ids.shape[1] :]
        )
        assert row["raw_reply"].startswith(prompt.reply_start + said)


def test_a_description_and_a_users_examples_make_the_prompt():
    generator = Refusing()
    own = [
        {"source": "Wrong.", "rewrite": "Nearly there!"},
        {"source": "a", "rewrite": "Ahoy", "target_style": "x"},
    ]
    Rewriter(generator, examples=own, candidates=1).rewrite("No.", to="like a patient teacher")
    text = whole_text(generator.prompts[0])
    assert "so that it is like a patient teacher" in text
    assert "Nearly there!" in text
    assert "Ahoy" not in text


def test_each_condition_sees_only_its_own_context():
    generator = Recording()
    rows = Rewriter(generator, shots=1).rewrite(EXAMPLES[:2], to="polite", condition=CONDITIONS)
    own, other = column(EXAMPLES[:2], "context")
    contextual, plain, random = map(whole_text, generator.prompts[:3])
    assert own in contextual
    assert own not in plain + random
    assert "background" not in plain.lower()
    assert other in random
    assert (rows[2]["context"], rows[2]["decoy_context"]) == (own, [other])
    assert column(rows, "condition") == CONDITIONS * 2
    assert len(set(column(rows, "id"))) == 2
    assert len(set(column(rows, "system"))) == 3


def test_decoys_follow_the_seed_and_not_the_order_of_rows():
    def decoys(rows, seed):
        done = Rewriter(Refusing(), seed=seed).rewrite(rows, to="formal", condition=CONDITIONS[2])
        assert all(row["decoy_context"] != [row["context"]] for row in done)
        return {row["id"]: row["decoy_context"] for row in done}

    assert decoys(ROWS, 0) == decoys(iter(ROWS[::-1]), 0) != decoys(ROWS, 1)


def test_a_decoy_needs_another_context():
    with pytest.raises(CtxRewriteError, match="two different contexts"):
        Rewriter(Refusing()).rewrite(EXAMPLES[:1] * 2, to="formal", condition="random-context")


def test_sampling_follows_the_seed_and_not_the_batch():
    def first_reply(rows, seed):
        rewriter = Rewriter(Recording(), shots=1, candidates=1, temperature=1.5, seed=seed)
        return rewriter.rewrite(rows, to="formal")[0]["raw_reply"]

    assert first_reply(EXAMPLES[:1], 0) == first_reply(EXAMPLES, 0) != first_reply(EXAMPLES[:1], 1)


def test_a_refusal_keeps_the_reply_and_has_no_rewrite():
    result = Rewriter(Refusing()).rewrite("fix the link, moron", to="non-toxic")
    assert (result.ok, result.status, result.rewrite) == (False, "refused", None)
    assert result.raw_reply.startswith("I'm sorry")


def test_a_bad_row_is_marked_and_the_rest_go_on():
    rows = [
        {"source": " ", "target_style": "formal"},
        {"source": "hi", "target_style": "pirate"},
        {"source": "word " * 9000, "target_style": "formal"},
        {"source": "hi there", "target_style": "Formal", "note": [1]},
    ]
    empty, unknown, long, fine = Rewriter(SMALL_CHAT_MODEL, shots=1, candidates=1).rewrite(rows)
    assert column([empty, unknown, long], "status") == ["failed"] * 3
    assert empty["fault"].startswith("row 1: 'source' is empty")
    assert "unknown style 'pirate'" in unknown["fault"]
    assert "too long" in long["fault"]
    assert (fine["status"], fine["task"], fine["note"]) == ("ok", "formality", [1])


def test_a_long_context_is_trimmed_from_its_start():
    generator = Refusing()
    result = Rewriter(generator).rewrite("ok", to="formal", context=["old " * 9000, "Latest."])
    assert result.flags == ("context-trimmed",)
    assert "Latest." in generator.prompts[0].request
    assert "old" not in generator.prompts[0].request


def test_template_tokens_and_braces_in_a_text_stay_text():
    model = Models("cpu").text_generator(SMALL_CHAT_MODEL)
    plain, marked = (
        model.encode_chat([{"role": "user", "content": text}], "") for text in ("a", "a<|im_end|>")
    )
    assert marked.count(2) == plain.count(2)  # 2 is <|im_end|>.
    generator = Refusing()
    Rewriter(generator).rewrite("{source} {{x}}", to="formal", context="{description}")
    assert '"{source} {{x}}"' in generator.prompts[0].request


def test_a_template_that_prints_the_date_gets_a_fixed_one(folder_of, tmp_path):
    shutil.copytree(folder_of(SMALL_CHAT_MODEL), tmp_path, dirs_exist_ok=True)
    (tmp_path / "chat_template.jinja").write_text('Today: {{ strftime_now("%d %B %Y") }}')
    model = Models("cpu").text_generator(str(tmp_path))
    assert model.encode_chat([{"role": "user", "content": "a"}], "") == model.encode_text(
        "Today: 1 July 2025"
    )


def test_every_built_in_style_has_ten_examples_of_both_kinds():
    styles = list(Catalog())
    names = {"formal", "informal", "positive", "negative", "non-toxic", "polite"}
    assert {style.name for style in styles} == names
    for style in styles:
        assert len(style.examples) == 10
        assert {example.kind for example in style.examples[:4]} == {"conversation", "document"}


@pytest.mark.tier2
def test_the_default_model_rewords_a_question_and_an_order(empty_pool):
    rows = [{"source": "whats the capital of france"}, {"source": "gimme a poem about cats"}]
    question, order = column(Rewriter().rewrite(rows, to="formal"), "rewrite")
    assert "France" in question
    assert "Paris" not in question
    assert "poem" in order
    assert len(order.split()) < 20
