"""How a report writes numbers."""

import math


def figure(value: float | None, like: float | None = None) -> str:
    """As many decimals as a number of the size of `like` needs."""
    if value is None or math.isnan(value):
        return "–"
    size = abs(value if like is None else like)
    return f"{value:z.{3 if size < 10 else 1 if size < 1000 else 0}f}"


def p_value(p: float | None) -> str:
    return "–" if p is None else "<0.001" if p < 0.001 else f"{p:.3f}"


def p_clause(p: float) -> str:
    return "p < 0.001" if p < 0.001 else f"p = {p:.3f}"


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'s' * (count != 1)}"
