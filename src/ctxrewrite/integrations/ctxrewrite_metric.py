"""The script that Hugging Face `evaluate` copies and loads. Nothing else imports it."""

from itertools import product
from statistics import fmean
from typing import Any

import datasets
import evaluate

# `evaluate` reads these lines to find the packages needed, and stumbles on dotted names.
import ctxrewrite

_INPUTS = {"source": "sources", "context": "contexts", "reference": "references"}
_USAGE = """
Args:
    predictions: The rewrites.
    sources, contexts, references: Those that the metric reads, with an item for each rewrite.
        A context or reference is a string or a list of strings, and may be empty.
    to: The target style, or a list with one for each rewrite.
    Any other argument is an option of `ctxrewrite.Scorer`.

Returns:
    The mean under the metric's name, each rewrite's score in `scores`, how many of those are None
    in `unscored`, and the `signature`.
"""


class CtxRewrite(evaluate.Metric):  # type: ignore[misc]
    @property
    def _spec(self) -> str:
        return "ctxquality" if self.config_name == "default" else str(self.config_name)

    @property
    def _metric(self) -> ctxrewrite.Metric:
        return ctxrewrite.Scorer(self._spec).chosen()[0]

    def _info(self) -> evaluate.MetricInfo:
        read = {column for each in (self._metric, *self._metric.parts) for column in each.needs}
        text = datasets.Value("string")
        forms = {"predictions": [text]} | {
            name: [text] if column == "source" else [text, datasets.Sequence(text)]
            for column, name in _INPUTS.items()
            if column in read
        }
        return evaluate.MetricInfo(
            description=f"{self._metric.name}, one of ctxrewrite's metrics for stylistic rewrites.",
            citation=ctxrewrite.CITATION,
            inputs_description=_USAGE,
            features=[
                datasets.Features(dict(zip(forms, each, strict=True)))
                for each in product(*forms.values())
            ],
        )

    def _compute(
        self, predictions: list[str], to: Any = None, kind: Any = None, **given: Any
    ) -> dict[str, Any]:
        name = self._metric.name
        texts = {column: given.pop(plural, None) for column, plural in _INPUTS.items()}
        scores = ctxrewrite.measure(self._spec, predictions, to=to, kind=kind, **texts, **given)
        known = [score for score in scores if score is not None]
        return {
            name: fmean(known) if known else None,
            "scores": scores,
            "unscored": len(scores) - len(known),
            "signature": ctxrewrite.Scorer(self._spec, **given).signatures[name],
        }
