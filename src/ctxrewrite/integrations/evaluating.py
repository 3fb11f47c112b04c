"""Where Hugging Face `evaluate` finds our metrics."""

from pathlib import Path


def evaluate_module() -> str:
    """The path for `evaluate.load(evaluate_module(), "ctxsimfit")`, or any other metric's name."""
    return str(Path(__file__).with_name("ctxrewrite_metric.py"))
