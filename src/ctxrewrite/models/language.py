"""How likely a causal language model finds each token of a text."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

import torch
from transformers import AutoModelForCausalLM

from ctxrewrite.models.hardware import for_scoring
from ctxrewrite.models.hub import Checkpoint
from ctxrewrite.models.loading import load_causal_config, load_model, load_tokenizer
from ctxrewrite.models.swapping import use_kernels
from ctxrewrite.models.vectors import Floats

# These take any attention mask and any positions, so many texts can share one sequence.
_PACKABLE = ("gpt2", "gpt_neox", "llama")
_PACK_TOKENS = 384

_Ids = tuple[int, ...]


@dataclass
class _Pack:
    """Contexts laid end to end, each followed by all the texts that continue it."""

    ids: list[int] = field(default_factory=list)
    positions: list[int] = field(default_factory=list)
    spans: list[tuple[slice, slice]] = field(default_factory=list)
    """Each run of tokens, and the context that it can see."""
    contexts: dict[_Ids, slice] = field(default_factory=dict)
    predictors: list[int] = field(default_factory=list)
    texts: list[tuple[_Ids, _Ids]] = field(default_factory=list)

    def add(self, context: _Ids, text: _Ids) -> None:
        if context not in self.contexts:
            self.contexts[context] = self._append(context, 0, sees=slice(0))
        seen = self.contexts[context]
        own = self._append(text[:-1], len(context), sees=seen)  # The last token predicts nothing.
        self.predictors += [seen.stop - 1, *range(own.start, own.stop)]
        self.texts.append((context, text))

    def mask(self) -> torch.Tensor:
        hidden = torch.full((len(self.ids), len(self.ids)), -torch.inf)
        for own, seen in self.spans:
            hidden[own, own] = hidden[own, own].triu(1)
            hidden[own, seen] = 0
        return hidden[None, None]

    def _append(self, ids: _Ids, first_position: int, sees: slice) -> slice:
        own = slice(len(self.ids), len(self.ids) + len(ids))
        self.ids += ids
        self.positions += range(first_position, first_position + len(ids))
        self.spans.append((own, sees))
        return own


class LanguageModel:
    def __init__(self, checkpoint: Checkpoint, device: str) -> None:
        config = load_causal_config(checkpoint)
        if getattr(config, "activation_function", None) == "gelu_new":
            config.activation_function = "gelu_pytorch_tanh"  # The same formula, in one operation.
        self.checkpoint = checkpoint
        self.hardware = for_scoring(device, fast=False, tuned=False)
        self._tokenizer = load_tokenizer(checkpoint, config)
        self._packs_texts = config.model_type in _PACKABLE
        text = config.get_text_config()
        self._start = text.eos_token_id if text.bos_token_id is None else text.bos_token_id
        model = load_model(
            AutoModelForCausalLM, checkpoint, config, self.hardware.dtype, "a language model"
        )
        self._model = use_kernels(model, self.hardware)

    @property
    def settings(self) -> dict[str, object]:
        return {"model": self.checkpoint, "arithmetic": self.hardware.arithmetic}

    def fits(self, context: str, text: str) -> bool:
        return sum(map(len, self._ids(context, text))) <= self._tokenizer.limit

    @torch.inference_mode()
    def surprisals(self, pairs: Sequence[tuple[str, str]]) -> list[Floats]:
        """For each context and text, the negative log-probability of each of the text's tokens."""
        tokenised = [self._ids(*pair) for pair in pairs]
        found: dict[tuple[_Ids, _Ids], Floats] = {}
        for pack in self._packs(tokenised):
            found.update(zip(pack.texts, self._run(pack), strict=True))
        return [found[each] for each in tokenised]

    def _ids(self, context: str, text: str) -> tuple[_Ids, _Ids]:
        text = self._tokenizer.with_leading_space(text) if context else text
        before, own = (self._tokenizer.encode(each, template=False).ids for each in (context, text))
        return (self._start, *before), own

    def _packs(self, pairs: Sequence[tuple[_Ids, _Ids]]) -> Iterator[_Pack]:
        texts_after = defaultdict(list)
        for context, text in pairs:
            texts_after[context].append(text)
        pack = _Pack()
        for context, texts in texts_after.items():
            for text in texts:
                # A context's texts stay together unless they are very many.
                room = _PACK_TOKENS * (2 if context in pack.contexts and context[1:] else 1)
                if pack.texts and not (self._packs_texts and len(pack.ids) < room):
                    yield pack
                    pack = _Pack()
                pack.add(context, text)
        yield from [pack] if pack.texts else []

    def _run(self, pack: _Pack) -> list[Floats]:
        def tensor(values: Sequence[object]) -> torch.Tensor:
            return torch.tensor(values, device=self.hardware.device)

        if self._packs_texts:
            logits = self._model(
                input_ids=tensor([pack.ids]),
                position_ids=tensor([pack.positions]),
                attention_mask=pack.mask().to(self.hardware.device),
                logits_to_keep=tensor(pack.predictors),
                use_cache=False,
            ).logits[0]
        else:
            logits = self._model(input_ids=tensor([pack.ids])).logits[0, pack.predictors]
        targets = tensor([token for _, text in pack.texts for token in text])
        chosen = logits.gather(1, targets[:, None])[:, 0]
        # In place, as `logsumexp` would copy the largest matrix of the whole pass.
        peak = logits.amax(1)
        losses = logits.sub_(peak[:, None]).exp_().sum(1).log_() + peak - chosen
        return [each.numpy() for each in losses.cpu().split([len(text) for _, text in pack.texts])]
