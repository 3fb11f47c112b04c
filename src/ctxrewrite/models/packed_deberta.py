"""DeBERTa-v3 with no padding, for scoring and for training."""

from collections.abc import Callable, Sequence
from itertools import groupby
from typing import Any

import torch
import torch.nn.functional as F
from torch import Tensor
from transformers.models.deberta_v2.modeling_deberta_v2 import make_log_bucket_position


class PackedDeberta:
    """Runs a transformers model's own modules, whatever has been swapped into them.

    transformers projects all 512 relative positions in each layer of each pass, which for short
    texts is most of the work. Here that is done once, so an adapter must leave queries and keys be.
    """

    def __init__(self, trunk: Any) -> None:
        encoder, self._embeddings = trunk.encoder, trunk.embeddings
        span, self._reach = encoder.position_buckets, encoder.max_relative_positions
        distances = torch.arange(-self._reach, self._reach + 1)
        buckets = make_log_bucket_position(distances, span, self._reach).long()
        self._buckets = (span + buckets).clamp(0, 2 * span - 1)
        positions = encoder.get_rel_embedding()
        self._layers = [_Layer(layer, positions) for layer in encoder.layer]

    def __call__(self, ids: Tensor, added: Tensor, lengths: Sequence[int]) -> list[Tensor]:
        """Each layer's states of texts that lie end to end; `added` joins their embeddings."""
        x: Tensor = self._embeddings.LayerNorm(self._embeddings.word_embeddings(ids)) + added
        longest = max(lengths)
        buckets = self._buckets[self._reach - longest + 1 : self._reach + longest].to(ids.device)
        runs = [(length, len(list(texts))) for length, texts in groupby(lengths)]
        return [x := layer(x, runs, buckets) for layer in self._layers]


class _Layer:
    def __init__(self, layer: Any, positions: Tensor) -> None:
        self._layer, attention = layer, layer.attention.self
        self._heads = attention.num_attention_heads

        def by_head(project: Callable[[Tensor], Tensor]) -> Tensor:
            return project(positions).detach().view(len(positions), self._heads, -1).transpose(0, 1)

        self._position_keys = by_head(attention.key_proj)
        self._position_queries = by_head(attention.query_proj)

    def __call__(self, x: Tensor, runs: list[tuple[int, int]], buckets: Tensor) -> Tensor:
        mix, output = self._layer.attention.output, self._layer.output
        x = mix.LayerNorm(mix.dense(self._attend(x, runs, buckets)) + x)
        widened = F.gelu(self._layer.intermediate.dense(x))
        result: Tensor = output.LayerNorm(output.dense(widened) + x)
        return result

    def _attend(self, x: Tensor, runs: list[tuple[int, int]], buckets: Tensor) -> Tensor:
        """Neighbouring texts of equal length attend in one call, which needs no mask."""
        attention, sizes = self._layer.attention.self, [length * count for length, count in runs]
        blocks = [
            project(x).unflatten(1, (self._heads, -1)).transpose(0, 1).split(sizes, 1)
            for project in (attention.query_proj, attention.key_proj, attention.value_proj)
        ]
        keys, queries = self._position_keys[:, buckets.flip(0)], self._position_queries[:, buckets]
        middle, attended = len(buckets) // 2, []
        for (length, count), *block in zip(runs, *blocks, strict=True):
            query, key, value = (each.unflatten(1, (count, length)) for each in block)
            near = slice(middle - length + 1, middle + length)
            scores = (
                query @ key.mT
                + _by_position(block[0] @ keys[:, near].mT, length)
                + _by_position(block[1] @ queries[:, near].mT, length).mT
            )
            shares = (scores * (3 * query.shape[-1]) ** -0.5).softmax(-1)
            attended.append((shares @ value).permute(1, 2, 0, 3).reshape(count * length, -1))
        return torch.cat(attended)


def _by_position(by_distance: Tensor, length: int) -> Tensor:
    """From [head, token, distance] to [head, text, token, other token], without a gather.

    Reading the rows one element short shifts each by one place more than the last.
    """
    flat = by_distance.reshape(len(by_distance), -1, length * (2 * length - 1))
    shifted = torch.unflatten(flat[..., length - 1 : -1], -1, (length, 2 * length - 2))
    return shifted[..., :length]
