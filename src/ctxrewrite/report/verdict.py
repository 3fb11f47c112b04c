"""Which system is best, and whether that is significant, in words."""

from dataclasses import dataclass

from ctxrewrite.analysis.comparison import Comparison
from ctxrewrite.report.numbers import counted, figure, p_clause
from ctxrewrite.report.results import Results

_TO_RANK_BY = ("ctxquality", "ctxsimfit")


@dataclass(frozen=True, slots=True)
class Verdict:
    headline: str
    details: list[str]


def verdict(results: Results, is_ordered: bool) -> Verdict:
    """By the first metric if the user has ordered them, or else by one that is made for ranking."""
    comparisons = results.overall.comparisons
    preferred = [] if is_ordered else [name for name in _TO_RANK_BY if name in comparisons]
    name = [*preferred, *comparisons][0]
    found, baseline = comparisons[name], results.method.baseline
    best, *rest = sorted(found.means, key=lambda s: -found.column.direction * found.means[s].mean)
    score = f"{figure(found.means[best].mean)} over {counted(found.means[best].count, 'example')}"
    if not rest:
        return Verdict(f"Only {best} has scores for {name}.", [f"Its mean is {score}."])
    if not found.pairing.is_paired:
        headline = f"No system can be called best on {name}, since they share no example."
        return Verdict(headline, _elsewhere(results, name))
    details = [f"The mean of {best} is {score}."]
    if baseline is None:
        details += [_against(found, best, other) for other in rest]
    else:
        details += [_against(found, *pair) for pair in found.differences]
    if found.differences and not any(test.is_testable for test in found.differences.values()):
        details.append(
            "With so few examples for so many tests, no difference could be significant."
        )
    return Verdict(_headline(found, best, baseline), [*details, *_elsewhere(results, name)])


def _headline(found: Comparison, best: str, baseline: str | None) -> str:
    name, tied = found.column.name, found.pairing.best
    if len(tied) > 1:
        return f"{' and '.join(tied)} tie for the best {name}."
    if baseline in (None, best):
        rivals = [other for other in found.means if other != best]
    elif baseline in found.means:
        rivals = [baseline]
    else:
        return f"{best} has the best mean {name}, but the baseline has none to test it against."
    if unbeaten := [other for other in rivals if not found.beats(best, other)]:
        return (
            f"{best} has the best mean {name}, but its lead over {' and '.join(unbeaten)} "
            "is not significant."
        )
    over = rivals[0] if len(rivals) == 1 else "every other system"
    return f"{best} is best on {name}, and its lead over {over} is significant."


def _against(found: Comparison, one: str, other: str) -> str:
    test, lead = found.between(one, other), found.lead(one, other)
    assert test is not None
    if not test.estimate.mean:
        return f"{one} and {other} have the same mean."
    side = "better" if lead > 0 else "worse"
    gap = figure(abs(lead), found.means[one].mean)
    outcome = "significant" if test.is_significant else "not significant"
    return f"{one} is {side} than {other} by {gap}: {outcome} ({p_clause(test.corrected_p)})."


def _elsewhere(results: Results, ranked_by: str) -> list[str]:
    led: dict[str, list[str]] = {}
    for name, each in results.overall.comparisons.items():
        if name != ranked_by and len(each.means) > 1 and len(best := each.pairing.best) == 1:
            led.setdefault(best[0], []).append(name)
    leaders = "; ".join(f"{system} on {', '.join(names)}" for system, names in led.items())
    return [f"The best means on other metrics: {leaders}."] if led else []
