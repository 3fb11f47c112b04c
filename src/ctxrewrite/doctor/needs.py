"""The models that a job would load, told without loading any."""

import os
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from ctxrewrite.experiment.settings import read_settings
from ctxrewrite.experiment.setup import Setup
from ctxrewrite.metrics.options import ScoreOptions
from ctxrewrite.metrics.probing import loaded_probe
from ctxrewrite.metrics.registry import METRICS
from ctxrewrite.metrics.scorer import Scorer
from ctxrewrite.metrics.style_classifiers import style_classifiers
from ctxrewrite.models.adapters import SHIPPED_JUDGE, locate_adapter
from ctxrewrite.models.hub import BORROWED_TOKENIZERS
from ctxrewrite.records import Condition
from ctxrewrite.rewriting.rewriter import Rewriter

Job = Rewriter | Scorer
Target = Path | str | None
"""The one style of a job, or None if its rows may name any that it knows."""


def jobs_of_experiment(path: Path, allow_pickle: bool) -> Iterator[tuple[Job, Target]]:
    setup = Setup(read_settings(path), path.parent, {"allow_pickle": allow_pickle})
    for corpus in setup.settings.corpora:
        scorer, styles = setup.scorer(corpus), setup.styles(corpus)
        if corpus.task and not corpus.score_column:
            yield replace(scorer, metrics="style"), None  # It labels the corpus.
        for model in setup.settings.models:
            yield replace(setup.rewriter(model), styles=styles), setup.target(corpus)
        yield scorer, None


def models_of(job: Job, to: Target = None) -> Iterator[tuple[str, str]]:
    """Each model's folder or Hub id, and what it is for. An adapter counts as its base."""
    if isinstance(job, Scorer):
        scoring = job.stream([], to=str(to) if to else None)
        for metric in scoring.metrics:
            family = metric.name.partition("_")[0] if metric.name in METRICS else ""
            yield from ((name, family) for name in _of_metric(family, scoring.options) if name)
        return
    rewriting = job.stream([], to=to)
    router, catalog = rewriting.router, rewriting.options.catalog
    if isinstance(router.model, str):
        for style in [router.style(rewriting.style_name)] if to else catalog:
            name = router.columns(style, Condition.CONTEXTUAL)["model"]
            adapter = locate_adapter(name)
            yield adapter.base if adapter else name, "rewriting"
    if rewriting.search.is_checked:
        yield from ((name, "checks") for name in _of_style(rewriting.options))


def _of_metric(family: str, options: ScoreOptions) -> list[str | None]:
    """One that is made of others loads only what those do."""
    match family:
        case "bertscore" | "nsp" | "sbert":
            return [getattr(options, f"{family}_model")]
        case "perplexity" | "coherence":
            return [options.language_model]
        case "smatch":
            return [options.amr_model]
        case "meaning":
            return [SHIPPED_JUDGE.base, options.entailment_model, options.support_model]
        case "fit" | "fluency":
            return [SHIPPED_JUDGE.base]
        case "style":
            return [*_of_style(options)]
        case "rubric" if isinstance(options.rubric_model, str | os.PathLike):
            return [os.fspath(options.rubric_model)]
    return []


def _of_style(options: ScoreOptions) -> list[str]:
    if names := [each.name for each in style_classifiers(options.style_models, options.models)]:
        return names + [BORROWED_TOKENIZERS[name] for name in names if name in BORROWED_TOKENIZERS]
    probes = [loaded_probe(style.probe) for style in options.catalog if style.probe]
    return [SHIPPED_JUDGE.base, *(probe.encoder for probe in probes)]
