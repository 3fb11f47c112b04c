"""Where Hugging Face `evaluate` finds our metrics."""

from pathlib import Path


def evaluate_module() -> str:
    """Returns the path for `evaluate.load(evaluate_module(), "ctxsimfit")`, or another metric."""
    return str(Path(__file__).with_name("ctxrewrite_metric.py"))
