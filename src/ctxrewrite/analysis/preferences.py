"""What raters preferred, how well they agree, and how each of them worked."""

import math
from collections import Counter, defaultdict
from collections.abc import Sequence
from statistics import fmean, median, multimode

import numpy as np
from scipy.stats import binomtest

from ctxrewrite.analysis.votes import Ballot, ballots
from ctxrewrite.records import Row
from ctxrewrite.stats.agreement import fleiss_kappa, krippendorff_alpha, raw_agreement
from ctxrewrite.tables import Rows
from ctxrewrite.tables.frames import Records
from ctxrewrite.tables.judgments import Choice, Judgment, Judgments, read_judgments

_OUTCOMES = {"win": Choice.A, "tie": Choice.TIE, "loss": Choice.B}


def analyze_judgments(judgments: Rows | Judgments) -> Records:
    """Tell which system raters preferred, and how well they agree.

    Args:
        judgments: Raters' choices, as `Study.judgments` gives them.

    Returns:
        A row for each dimension and task, with the shares `win`, `tie` and `loss`, a sign test and
        the agreement. A `win` is a pair whose majority chose `system_a`.

    Raises:
        InputError: A column is not there, or no row has a usable choice.
    """
    return Records(
        ballot.key | _shares(ballot) | _agreement(ballot)
        for ballot in ballots(read_judgments(judgments).rows)
    )


def analyze_raters(judgments: Rows | Judgments) -> Records:
    """Tell how each rater worked.

    Args:
        judgments: Raters' choices, as `Study.judgments` gives them.

    Returns:
        A row for each rater: agreement with the others, speed, and bias towards the first shown.

    Raises:
        InputError: A column is not there, or no row has a usable choice.
    """
    answered = [each for each in read_judgments(judgments).rows if each.choice]
    of_item: defaultdict[object, list[Judgment]] = defaultdict(list)
    of_rater: defaultdict[str, list[Judgment]] = defaultdict(list)
    for each in answered:
        of_item[_pair(each), each.dimension].append(each)
        of_rater[each.rater].append(each)

    def row(rater: str, own: Sequence[Judgment]) -> Row:
        matches = [
            other.choice is each.choice
            for each in own
            for other in of_item[_pair(each), each.dimension]
            if other is not each
        ]
        seconds = {_pair(each): each.seconds for each in own if each.seconds is not None}
        return {
            "rater": rater,
            **({"simulated": True} if any(each.simulated for each in own) else {}),
            "pairs": len(set(map(_pair, own))),
            "agreement": fmean(matches) if matches else None,
            "median_seconds": median(seconds.values()) if seconds else None,
            "tie_share": fmean(each.choice is Choice.TIE for each in own),
            **_side_bias(own),
        }

    return Records(row(rater, own) for rater, own in of_rater.items())


def _shares(ballot: Ballot) -> Row:
    counts = Counter(ballot.verdicts.values())
    row: Row = {"pairs": counts.total()}
    for name, choice in _OUTCOMES.items():
        low, high = binomtest(counts[choice], counts.total()).proportion_ci(method="wilson")
        share = counts[choice] / counts.total()
        row |= {name: share, f"{name}_low": float(low), f"{name}_high": float(high)}
    return row | {"p": _sign_test(counts[Choice.A], counts[Choice.B])}


def _agreement(ballot: Ballot) -> Row:
    votes = ballot.votes.values()
    counts = np.array([[choices.count(choice) for choice in Choice] for choices in votes], float)
    figures = {
        "krippendorff_alpha": krippendorff_alpha(counts),
        "fleiss_kappa": fleiss_kappa(counts),
        "raw_agreement": raw_agreement(counts),
    }
    undefined = None
    if math.isnan(figures["raw_agreement"]):
        undefined = "no pair has two ratings"
    elif math.isnan(figures["krippendorff_alpha"]):
        undefined = "every rater made the same choice everywhere"
    raters = Counter(each.id for each in ballot.judgments).values()
    usual = max(multimode(raters))
    return {
        "ratings": int(counts.sum()),
        "missing": sum(max(count, usual) for count in raters) - int(counts.sum()),
        **{name: None if math.isnan(figure) else figure for name, figure in figures.items()},
        "undefined": undefined,
    }


def _side_bias(own: Sequence[Judgment]) -> Row:
    """A pair's five answers go together, so the test counts each pair once."""
    sided = [each for each in own if each.shown_first and each.choice is not Choice.TIE]
    leanings: Counter[object] = Counter()
    for each in sided:
        leanings[_pair(each)] += 1 if each.choice is each.shown_first else -1
    first, second = (sum(sign * lean > 0 for lean in leanings.values()) for sign in (1, -1))
    return {
        "first_share": fmean(each.choice is each.shown_first for each in sided) if sided else None,
        "side_bias_p": _sign_test(first, second),
    }


def _sign_test(one: int, other: int) -> float | None:
    return float(binomtest(one, one + other).pvalue) if one + other else None


def _pair(judgment: Judgment) -> tuple[str, str, str]:
    return judgment.id, judgment.system_a, judgment.system_b
