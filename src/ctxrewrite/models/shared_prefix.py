"""Attention for a batch of prompts that all begin with one prefix.

transformers would copy the prefix's keys and values for every row, and again at every step. Here
they exist once. The rows' tokens lie end to end with no padding, and each row sees the prefix and
its own past.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import accumulate
from typing import Any

import torch
from torch import Tensor
from transformers import AttentionInterface

ATTENTION = "ctxrewrite_shared_prefix"
# Their attention is plain, once a sliding window is allowed for by the length limit.
ARCHITECTURES = ("gpt2", "gpt_neox", "llama", "mistral", "qwen2", "qwen3", "smollm3")


@dataclass
class KVCache:
    """The keys and values of a batch: for each layer, [2, row, head, position, width]."""

    capacity: int
    lengths: list[int]
    prefix: "KVCache | None" = None
    layers: dict[int, Tensor] = field(default_factory=dict)
    incoming: Sequence[int] = ()
    """How many tokens of the current pass belong to each row."""

    def read(
        self, model: Any, tokens: Sequence[Sequence[int]], wanted: Sequence[int]
    ) -> Sequence[Tensor]:
        """Feed each row its next tokens, and return the logits after its last `wanted` ones."""
        shared = self.prefix.lengths[0] if self.prefix else 0
        self.incoming = [len(row) for row in tokens]
        positions = [
            shared + held + n
            for held, count in zip(self.lengths, self.incoming, strict=True)
            for n in range(count)
        ]
        ends = accumulate(self.incoming)
        kept = [at for end, n in zip(ends, wanted, strict=True) for at in range(end - n, end)]
        logits: Tensor = model(
            input_ids=torch.tensor([[t for row in tokens for t in row]], device=model.device),
            position_ids=torch.tensor([positions], device=model.device),
            logits_to_keep=torch.tensor(kept, device=model.device),
            use_cache=False,
            ctxrewrite_memory=self,
        ).logits[0]
        self.lengths = [held + n for held, n in zip(self.lengths, self.incoming, strict=True)]
        return torch.split(logits, [*wanted])

    def forget(self, row: int, count: int) -> None:
        """Drop a row's latest tokens, whose places the next ones will overwrite."""
        self.lengths[row] -= count

    def retire(self, row: int) -> None:
        """The last row takes this one's place, so that only one row is copied."""
        last, length = len(self.lengths) - 1, self.lengths.pop()
        if row != last:
            self.lengths[row] = length
            for held in self.layers.values():
                held[:, row, :, :length] = held[:, last, :, :length]

    def attend(self, layer: int, query: Tensor, new: Tensor) -> Tensor:
        """`query` is [head, token, width]; `new` is its tokens' keys and values."""
        if layer not in self.layers:
            _, heads, _, width = new.shape
            self.layers[layer] = new.new_zeros(2, len(self.lengths), heads, self.capacity, width)
        held = self.layers[layer][:, : len(self.lengths)]
        prefix = self.prefix.layers[layer][:, 0] if self.prefix else held[:, 0, :, :0]
        starts = torch.tensor(self.lengths, device=query.device)

        if max(self.incoming) == 1:  # Every row at once.
            held[:, torch.arange(len(starts)), :, starts] = new.permute(2, 0, 1, 3)
            seen = held[:, :, :, : max(self.lengths) + 1]
            return _attended(query.transpose(0, 1)[:, :, None], prefix, seen, starts)[:, 0]
        attended = []
        queries, news = (
            torch.split(query, [*self.incoming], 1),
            torch.split(new, [*self.incoming], 2),
        )
        for row, start in enumerate(self.lengths):
            end = start + self.incoming[row]
            held[:, row, :, start:end] = news[row]
            seen = held[:, row : row + 1, :, :end]
            attended.append(_attended(queries[row][None], prefix, seen, starts[row : row + 1])[0])
        return torch.cat(attended)


def _attended(query: Tensor, prefix: Tensor, own: Tensor, starts: Tensor) -> Tensor:
    """From [row, head, token, width] to [row, token, head, width]."""
    rows, heads, tokens, width = query.shape
    groups, shared = prefix.shape[1:3]
    # Heads that share their keys are stacked like further tokens.
    query = query.reshape(rows, groups, -1, width)
    places = starts[:, None] + torch.arange(tokens, device=starts.device).repeat(heads // groups)
    is_future = torch.arange(own.shape[3], device=starts.device) > places[:, None, :, None]
    scores = [
        torch.einsum("rgtw,gpw->rgtp", query, prefix[0]),
        (query @ own[0].mT).masked_fill_(is_future, -torch.inf),
    ]
    shares = torch.cat(scores, -1).softmax(-1, dtype=torch.float32).to(query.dtype)
    mixed = torch.einsum("rgtp,gpw->rgtw", shares[..., :shared], prefix[1])
    return (
        (mixed + shares[..., shared:] @ own[1]).reshape(rows, heads, tokens, width).transpose(1, 2)
    )


def _attention(
    module: Any, query: Tensor, key: Tensor, value: Tensor, _mask: object, **settings: Any
) -> tuple[Tensor, None]:
    scaled = query[0] * (settings.get("scaling") or query.shape[-1] ** -0.5)
    memory: KVCache = settings["ctxrewrite_memory"]
    return memory.attend(module.layer_idx, scaled, torch.cat([key, value]))[None], None


AttentionInterface.register(ATTENTION, _attention)
