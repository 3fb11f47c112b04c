"""Rewrite text into another style using its context, and score rewrites in context."""

from importlib import import_module
from typing import TYPE_CHECKING

from ctxrewrite.errors import (
    CtxRewriteError,
    DeadlineError,
    EndpointError,
    InputError,
    ModelError,
    OutputError,
    SettingError,
)
from ctxrewrite.version import __version__

if TYPE_CHECKING:
    from ctxrewrite.analysis.checking import check
    from ctxrewrite.analysis.correlation import correlate
    from ctxrewrite.analysis.meta_evaluation import correlate_judgments
    from ctxrewrite.analysis.preferences import analyze_judgments, analyze_raters
    from ctxrewrite.analysis.summary import summarize
    from ctxrewrite.citation import CITATION
    from ctxrewrite.corpora.corpus import Corpus
    from ctxrewrite.corpora.preparation import Preparer
    from ctxrewrite.corpora.turns import Skips
    from ctxrewrite.doctor.checkup import diagnose
    from ctxrewrite.experiment.running import run_experiment
    from ctxrewrite.integrations.evaluating import evaluate_module
    from ctxrewrite.integrations.rewards import reward_function
    from ctxrewrite.jobs.preparing import prepare_to_file
    from ctxrewrite.jobs.runs import rewrite_to_file, score_to_file
    from ctxrewrite.llm.endpoint import Endpoint
    from ctxrewrite.metrics.function import metric
    from ctxrewrite.metrics.metric import Metric, Score
    from ctxrewrite.metrics.plain import ctxquality, ctxsimfit, measure
    from ctxrewrite.metrics.scorer import Scorer
    from ctxrewrite.models.pool import unload_models
    from ctxrewrite.progress import Progress
    from ctxrewrite.records import Example, Rewrite, Status
    from ctxrewrite.report.writing import write_report
    from ctxrewrite.rewriting.rewriter import Rewriter
    from ctxrewrite.rewriting.whole_texts import (
        rewrite_conversation,
        rewrite_document,
        rewrite_mail,
        rewrite_message,
    )
    from ctxrewrite.study.creation import create_study
    from ctxrewrite.study.importing import import_judgments
    from ctxrewrite.study.mturk import export_mturk
    from ctxrewrite.study.study import Study
    from ctxrewrite.styles.fitting import fit_style
    from ctxrewrite.tables import read_aligned, read_table, write_table
    from ctxrewrite.tuning.exporting import export_model
    from ctxrewrite.tuning.tuner import tune

__all__ = [
    "CITATION",
    "Corpus",
    "CtxRewriteError",
    "DeadlineError",
    "Endpoint",
    "EndpointError",
    "Example",
    "InputError",
    "Metric",
    "ModelError",
    "OutputError",
    "Preparer",
    "Progress",
    "Rewrite",
    "Rewriter",
    "Score",
    "Scorer",
    "SettingError",
    "Skips",
    "Status",
    "Study",
    "__version__",
    "analyze_judgments",
    "analyze_raters",
    "check",
    "correlate",
    "correlate_judgments",
    "create_study",
    "ctxquality",
    "ctxsimfit",
    "diagnose",
    "evaluate_module",
    "export_model",
    "export_mturk",
    "fit_style",
    "import_judgments",
    "measure",
    "metric",
    "prepare_to_file",
    "read_aligned",
    "read_table",
    "reward_function",
    "rewrite_conversation",
    "rewrite_document",
    "rewrite_mail",
    "rewrite_message",
    "rewrite_to_file",
    "run_experiment",
    "score_to_file",
    "summarize",
    "tune",
    "unload_models",
    "write_report",
    "write_table",
]

_HOMES = {
    "CITATION": "citation",
    "Corpus": "corpora.corpus",
    "Endpoint": "llm.endpoint",
    "Example": "records",
    "Metric": "metrics.metric",
    "Preparer": "corpora.preparation",
    "Progress": "progress",
    "Rewrite": "records",
    "Rewriter": "rewriting.rewriter",
    "Score": "metrics.metric",
    "Scorer": "metrics.scorer",
    "Skips": "corpora.turns",
    "Status": "records",
    "Study": "study.study",
    "analyze_judgments": "analysis.preferences",
    "analyze_raters": "analysis.preferences",
    "check": "analysis.checking",
    "correlate": "analysis.correlation",
    "correlate_judgments": "analysis.meta_evaluation",
    "create_study": "study.creation",
    "ctxquality": "metrics.plain",
    "ctxsimfit": "metrics.plain",
    "diagnose": "doctor.checkup",
    "evaluate_module": "integrations.evaluating",
    "export_model": "tuning.exporting",
    "export_mturk": "study.mturk",
    "fit_style": "styles.fitting",
    "import_judgments": "study.importing",
    "measure": "metrics.plain",
    "metric": "metrics.function",
    "prepare_to_file": "jobs.preparing",
    "read_aligned": "tables",
    "read_table": "tables",
    "reward_function": "integrations.rewards",
    "rewrite_conversation": "rewriting.whole_texts",
    "rewrite_document": "rewriting.whole_texts",
    "rewrite_mail": "rewriting.whole_texts",
    "rewrite_message": "rewriting.whole_texts",
    "rewrite_to_file": "jobs.runs",
    "run_experiment": "experiment.running",
    "score_to_file": "jobs.runs",
    "summarize": "analysis.summary",
    "tune": "tuning.tuner",
    "unload_models": "models.pool",
    "write_report": "report.writing",
    "write_table": "tables",
}


def __getattr__(name: str) -> object:
    """Import on first use, so that `--help` pays for none of this."""
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
