"""Turn users' text into a model's tokens."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from tokenizers import Tokenizer as Backend

from ctxrewrite.errors import ModelError
from ctxrewrite.models.context import JoinedContext, join_context

# Their positions start after the padding index, so two of the table's rows are never used.
POSITIONS_AFTER_PADDING = ("roberta", "xlm-roberta", "camembert", "mpnet", "longformer")


@dataclass(frozen=True, slots=True)
class Tokens:
    ids: tuple[int, ...]
    segments: tuple[int, ...]
    special: tuple[int, ...]
    """1 for a token that the model's template added."""

    def __len__(self) -> int:
        return len(self.ids)


def length_limit(config: Any, tokenizer: Any) -> int:
    """Many tokenizers state a placeholder such as 1e30, so the model's config has a say too."""
    config = config.get_text_config()
    positions = getattr(config, "max_position_embeddings", None) or 2048  # BLOOM has none.
    if config.model_type in POSITIONS_AFTER_PADDING:
        positions -= config.pad_token_id + 1
    return int(min(tokenizer.model_max_length, positions if positions > 0 else 512))


class Tokenizer:
    """Never truncates, and reads `<s>` or `[SEP]` in a text as plain characters."""

    def __init__(self, pretrained: Any, limit: int) -> None:
        if not hasattr(pretrained, "backend_tokenizer"):
            raise ModelError(
                f"{pretrained.name_or_path} has no fast tokenizer; choose another model"
            )
        self.limit = limit
        self._backend = Backend.from_str(pretrained.backend_tokenizer.to_str())
        self._backend.no_truncation()
        self._backend.no_padding()
        self._backend.encode_special_tokens = True

    def encode(self, text: str, second: str | None = None, *, template: bool = True) -> Tokens:
        encoding = self._backend.encode(text, second, add_special_tokens=template)
        return Tokens(
            tuple(encoding.ids), tuple(encoding.type_ids), tuple(encoding.special_tokens_mask)
        )

    def pieces(self, text: str) -> list[tuple[int, str]]:
        """Each token's id and spelling, with no template around them."""
        encoding = self._backend.encode(text, add_special_tokens=False)
        return list(zip(encoding.ids, encoding.tokens, strict=True))

    def fits(self, text: str, second: str | None = None) -> bool:
        return len(self.encode(text, second)) <= self.limit

    def context_for_pair(self, turns: Sequence[str], second: str) -> JoinedContext | None:
        return join_context(turns, lambda context: self.fits(context, second))

    def with_leading_space(self, text: str) -> str:
        """Byte-level vocabularies (RoBERTa, GPT-2) spell a word with the space before it."""
        is_byte_level = type(self._backend.decoder).__name__ == "ByteLevel"
        return f" {text}" if is_byte_level else text
