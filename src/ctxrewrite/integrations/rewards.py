"""A metric as a reward, in the form that TRL's online trainers call."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import fields
from typing import Any

from ctxrewrite.metrics.plain import only_metric
from ctxrewrite.metrics.scorer import Scorer
from ctxrewrite.metrics.selection import MetricSpec
from ctxrewrite.records import Example

Completion = str | Sequence[Mapping[str, Any]]
"""Text, or the messages that a chat model added."""


def reward_function(
    metric: MetricSpec = "ctxquality", *, to: str | None = None, **options: Any
) -> Callable[..., list[float | None]]:
    """A function for the `reward_funcs` of TRL's `GRPOTrainer` or `RLOOTrainer`.

    Args:
        metric: A name, or your own metric. One that is better when lower is negated.
        to: The target style, if the data set has no `target_style` column.
        options: Any of `Scorer`'s, such as `device`.

    Returns:
        A function of `completions` and of the data set's columns, such as `source` and `context`.
        A completion that cannot be scored gets the batch's lowest reward, so that failing never
        pays. The reward is None, which TRL skips, where the example lacks a cell that is needed.
        It raises `InputError` if the data set lacks such a column altogether.

    Raises:
        SettingError: The metric is unknown or is a set, or an option cannot work.
    """
    scorer = Scorer([metric], **options)
    chosen = only_metric(scorer)
    sign = -1 if chosen.lower_is_better else 1
    floor = [] if chosen.when_empty is None else [sign * chosen.when_empty]

    def reward(completions: Sequence[Completion], **columns: Any) -> list[float | None]:
        read = [field.name for field in fields(Example) if field.name in columns]
        rows = scorer.score(
            [
                {name: columns[name][n] for name in read} | {"rewrite": _text(completion)}
                for n, completion in enumerate(completions)
            ],
            to=to,
        )
        rewards = [None if row[chosen.name] is None else sign * row[chosen.name] for row in rows]
        lowest = min([*floor, *(each for each in rewards if each is not None)], default=None)
        needed = [column for column in chosen.needs if column != "rewrite"]
        return [
            lowest if each is None and all(map(row.get, needed)) else each
            for each, row in zip(rewards, rows, strict=True)
        ]

    reward.__name__ = chosen.name  # TRL logs it by this name.
    return reward


def _text(completion: Completion) -> str:
    content = completion if isinstance(completion, str) else completion[-1].get("content") or ""
    return content if isinstance(content, str) else "".join(p.get("text", "") for p in content)
