"""Turn prompts into replies, token by token."""

from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, field
from typing import Any

import torch
from torch import Tensor

from ctxrewrite.deadline import seconds_left
from ctxrewrite.models.drafting import drafted
from ctxrewrite.models.shared_prefix import KVCache

# Up to about this many tokens, a pass takes little longer than reading the weights does.
_TOKENS_A_PASS = 12


@dataclass
class Continuation:
    """One row being decoded."""

    prompt: Sequence[int]
    """The tokens after the shared prefix; at least one."""
    max_tokens: int
    temperature: float
    random: torch.Generator
    is_complete: Callable[[list[int]], bool]
    end_tokens: Collection[int]
    tokens: list[int] = field(default_factory=list)
    log_probabilities: list[float] = field(default_factory=list)
    """Of each token and of the end, whatever the temperature."""
    cut_off: bool = False

    def __len__(self) -> int:
        return len(self.prompt) + self.max_tokens

    def advance(self, logits: Tensor) -> bool:
        """Choose the next token, and say whether the row goes on."""
        seconds_left()
        if self.temperature > 0:
            # Drawn on the CPU from the row's own generator, so the batch does not matter.
            weights = (logits.float().cpu() / self.temperature).softmax(-1)
            token = int(torch.multinomial(weights, 1, generator=self.random))
        else:
            token = int(logits.argmax())
        self.log_probabilities.append(float(logits.float().log_softmax(-1)[token]))
        if token in self.end_tokens:
            return False
        self.tokens.append(token)
        if self.is_complete(self.tokens):
            return False
        self.cut_off = len(self.tokens) >= self.max_tokens
        return not self.cut_off


def read_prefix(model: Any, prefix: Sequence[int]) -> KVCache | None:
    if not prefix:
        return None
    memory = KVCache(len(prefix), [0])
    memory.read(model, [prefix], [1])
    return memory


def decode_together(model: Any, prefix: KVCache | None, batch: Sequence[Continuation]) -> None:
    """Fill in each row's `tokens`. A row leaves the batch as soon as it is finished.

    Each pass also reads a draft of each row's next tokens. A token is still chosen from the
    model's own logits, so a draft changes only how many passes it takes.
    """
    rows = list(batch)
    memory = KVCache(max(map(len, rows)), [0] * len(rows), prefix)
    drafts: list[Sequence[int]] = [()] * len(rows)
    logits = memory.read(model, [row.prompt for row in rows], [1] * len(rows))
    while True:
        for place in reversed(range(len(rows))):
            confirmed = _confirmed(rows[place], drafts[place], logits[place])
            if confirmed is not None:
                memory.forget(place, len(drafts[place]) - confirmed)
            else:
                memory.retire(place)
                rows[place] = rows[-1]
                rows.pop()
        if not rows:
            return
        room = _TOKENS_A_PASS // len(rows) - 1
        drafts = [
            drafted(row.prompt, row.tokens, min(room, row.max_tokens - len(row.tokens) - 1))
            for row in rows
        ]
        fed = [[row.tokens[-1], *draft] for row, draft in zip(rows, drafts, strict=True)]
        logits = memory.read(model, fed, list(map(len, fed)))


def _confirmed(row: Continuation, draft: Sequence[int], logits: Tensor) -> int | None:
    """Advance for as long as the draft is right, and count how long. None if the row ends."""
    count = 0
    while row.advance(logits[count]):
        if count == len(draft) or row.tokens[-1] != draft[count]:
            return count
        count += 1
    return None


def decode_alone(model: Any, row: Continuation) -> None:
    """For any other architecture, with the model's own cache."""
    output = model(input_ids=torch.tensor([row.prompt], device=model.device), use_cache=True)
    while row.advance(output.logits[0, -1]):
        latest = torch.tensor([row.tokens[-1:]], device=model.device)
        output = model(input_ids=latest, cache=output.cache, use_cache=True)
