"""Ask the trained judge about rows. `meaning`, `fit`, `fluency` and `style` share its passes."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

from ctxrewrite.metrics.cache import ChunkCache
from ctxrewrite.metrics.metric import Metric, rewrite_of, source_of
from ctxrewrite.metrics.options import ScoreOptions
from ctxrewrite.models.adapters import SHIPPED_JUDGE
from ctxrewrite.models.context import JoinedContext, join_context
from ctxrewrite.models.judge_inputs import TURN_SEPARATOR, JudgeInput
from ctxrewrite.models.pool import Models
from ctxrewrite.records import Example
from ctxrewrite.styles.catalog import BUILT_IN_NAMES
from ctxrewrite.text.sentences import within
from ctxrewrite.text.surface import detokenised

if TYPE_CHECKING:
    from ctxrewrite.models.judge import Judge

Prediction = Mapping[str, float]
"""The probability that each of the judge's heads gives."""

# About the most that it was trained on, and that the tuned rewriter sees.
_TURNS = 3
_CONTEXT_TOKENS = 160


@dataclass(frozen=True)
class CachedJudge:
    """A prediction is None where the text is too long."""

    models: Models

    @property
    def settings(self) -> dict[str, object]:
        return self._judge.settings

    def of_texts(self, texts: Sequence[str], memo: ChunkCache) -> list[Prediction | None]:
        """For style, harm and fluency, which belong to a text whatever it was made from."""
        return self._predictions([self._judge.tokenizer.alone(detokenised(t)) for t in texts], memo)

    def of_rewrites(
        self, examples: Sequence[Example], memo: ChunkCache
    ) -> list[tuple[Prediction | None, JoinedContext]]:
        """For meaning and fit. Each comes with the context that the judge had room for."""
        read = memo.each_once(self, lambda new: list(map(self._read, new)), examples)
        predictions = self._predictions([shown for shown, _ in read], memo)
        return [
            (prediction, context)
            for prediction, (_, context) in zip(predictions, read, strict=True)
        ]

    def _read(self, example: Example) -> tuple[JudgeInput, JoinedContext]:
        tokenizer = self._judge.tokenizer
        source, rewrite = detokenised(source_of(example)), detokenised(rewrite_of(example))
        style = example.target_style if example.target_style in BUILT_IN_NAMES else None
        spare = tokenizer.limit - len(tokenizer.together(".", source, style, rewrite))
        context = join_context(
            list(map(detokenised, within(example, _TURNS).context)),
            lambda text: tokenizer.length(text) <= min(spare, _CONTEXT_TOKENS),
            TURN_SEPARATOR,
        ) or JoinedContext("", trimmed=bool(example.context))
        return tokenizer.together(context.text, source, style, rewrite), context

    def _predictions(
        self, inputs: Sequence[JudgeInput], memo: ChunkCache
    ) -> list[Prediction | None]:
        judge = self._judge
        fitting = [each for each in inputs if len(each) <= judge.tokenizer.limit]
        found = dict(zip(fitting, memo.each_once(judge, judge.predict, fitting), strict=True))
        return [found.get(each) for each in inputs]

    @property
    def _judge(self) -> "Judge":
        return self.models.judge(SHIPPED_JUDGE)


class JudgeMetric(Metric):
    """One that reads the judge's heads."""

    def __init__(self, options: ScoreOptions) -> None:
        self._judge = CachedJudge(options.models)

    def settings(self) -> Mapping[str, object]:
        return self._judge.settings

    def checkpoints(self) -> Sequence[str]:
        return [SHIPPED_JUDGE.base]
