"""A language model with random weights that tunes in a moment, and a made-up style for it."""

import json
from itertools import product

import peft
import torch
from tokenizers import Tokenizer, decoders, models, pre_tokenizers, processors
from transformers import LlamaConfig, LlamaForCausalLM, PreTrainedTokenizerFast

from ctxrewrite.models.adapters import TUNING_FILE, Adapter


def as_a_herald(source):
    return f"Hark! {source}, forsooth."


_SUBJECTS = ("the bus", "my order", "our train", "his letter", "that parcel", "dinner")
_PREDICATES = ("is late", "came early", "never arrived", "costs too much", "looks fine", "is here")
PAIRS = [
    {"context": ["Any news?"] * (n % 2), "source": source, "rewrite": as_a_herald(source)}
    for n, source in enumerate(map(" ".join, product(_SUBJECTS, _PREDICATES)))
]


def save_tiny_model(folder):
    """Its tokens are bytes. Like Llama's, its tokenizer puts a start token first."""
    tokens = ["<s>", "</s>", *sorted(pre_tokenizers.ByteLevel.alphabet())]
    backend = Tokenizer(models.BPE({token: n for n, token in enumerate(tokens)}, []))
    backend.pre_tokenizer = pre_tokenizers.ByteLevel(add_prefix_space=False)
    backend.post_processor = processors.TemplateProcessing("<s> $A", special_tokens=[("<s>", 0)])
    backend.decoder = decoders.ByteLevel()
    PreTrainedTokenizerFast(
        tokenizer_object=backend,
        bos_token="<s>",
        eos_token="</s>",
        chat_template="{% for m in messages %}{{ m.role }}: {{ m.content }}\n{% endfor %}Reply:",
    ).save_pretrained(folder)
    sizes = {"hidden_size": 32, "intermediate_size": 64, "num_attention_heads": 2}
    config = LlamaConfig(
        vocab_size=len(tokens),
        num_hidden_layers=3,
        max_position_embeddings=8192,
        initializer_range=0.2,
        bos_token_id=0,
        eos_token_id=1,
        **sizes,
    )
    torch.manual_seed(0)
    LlamaForCausalLM(config).bfloat16().save_pretrained(folder)
    return folder


def tiny_adapter(folder, config=None, is_tuned=True):
    """One that peft alone has made, with random weights."""
    base = save_tiny_model(folder.resolve() / "base")
    config = config or peft.LoraConfig(task_type="CAUSAL_LM", r=4, init_lora_weights=False)
    peft.get_peft_model(LlamaForCausalLM.from_pretrained(base), config).save_pretrained(folder)
    if is_tuned:
        (folder / TUNING_FILE).write_text(json.dumps({"format_version": 1}))
    return Adapter(folder.resolve())
