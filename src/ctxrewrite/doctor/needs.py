"""The models that a job would load, told without loading any."""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from ctxrewrite.experiment.settings import read_settings
from ctxrewrite.experiment.setup import Setup
from ctxrewrite.llm.backends import local_name
from ctxrewrite.metrics.ctxquality import CtxQuality
from ctxrewrite.metrics.registry import METRICS
from ctxrewrite.metrics.scorer import Scorer
from ctxrewrite.models.adapters import locate_adapter
from ctxrewrite.rewriting.rewriter import Rewriter

Target = Path | str | None
"""The one style of a job, or None if its rows may name any that it knows."""


def jobs_of_experiment(
    path: Path, allow_pickle: bool
) -> Iterator[tuple[Rewriter | Scorer, Target]]:
    setup = Setup(read_settings(path), path.parent, {"allow_pickle": allow_pickle})
    for corpus in setup.settings.corpora:
        scorer, styles = setup.scorer(corpus), setup.styles(corpus)
        if corpus.task and not corpus.score_column:
            yield replace(scorer, metrics="style"), None  # It labels the corpus.
        for model in setup.settings.models:
            yield replace(setup.rewriter(model), styles=styles), setup.target(corpus)
        yield scorer, None


def models_of(job: Rewriter | Scorer, to: Target = None) -> Iterator[tuple[str, str]]:
    """Each model's folder or Hub id, and what it is for. An adapter counts as its base."""
    if isinstance(job, Scorer):
        scoring = job.stream([], to=str(to) if to else None)
        for metric in scoring.metrics:
            use = metric.name.partition("_")[0] if metric.name in METRICS else metric.name
            yield from ((name, use) for name in metric.checkpoints())
        return
    rewriting = job.stream([], to=to)
    router, catalog = rewriting.router, rewriting.options.catalog
    for style in [router.style(rewriting.style_name)] if to else catalog:
        if name := local_name(router.model_for(style)):
            adapter = locate_adapter(name)
            yield adapter.base if adapter else name, "rewriting"
    if rewriting.search.is_checked:
        for part in CtxQuality(rewriting.options).parts:
            yield from ((name, "checks") for name in part.checkpoints())
