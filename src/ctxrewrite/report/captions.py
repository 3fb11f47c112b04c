"""What a reader needs to know to trust a table: its n, its test and its signatures."""

from collections.abc import Sequence

from ctxrewrite.analysis.columns import ScoreColumn
from ctxrewrite.analysis.comparison import Difference
from ctxrewrite.defaults import RESAMPLES, SIGNIFICANCE
from ctxrewrite.report.numbers import counted
from ctxrewrite.report.results import BETTER, WORSE, Block, Results
from ctxrewrite.stats.means import MOST_FOR_EXACT, Correction

_CORRECTIONS = {Correction.HOLM: "Holm's", Correction.BH: "the Benjamini-Hochberg"}


def caption(results: Results, blocks: Sequence[Block], columns: Sequence[ScoreColumn]) -> list[str]:
    """Sentences on how a table of these blocks and columns was made."""
    sizes = [_said_of(block, results, _sizes(block, columns)) for block in blocks]
    return [*method(results), *sizes]


def warnings(results: Results, blocks: Sequence[Block]) -> list[str]:
    """Sentences on what a table of these blocks leaves out."""
    notes = [_said_of(block, results, note) for block in blocks for note in block.notes]
    return [*notes, *results.notes]


def method(results: Results) -> list[str]:
    means = (
        "Means over the examples that every system has scored, with 95% bootstrap intervals "
        f"({RESAMPLES:,} resamples, seed {results.method.seed})."
    )
    if not (tests := _tests(results.blocks)):
        return [means]
    if (baseline := results.method.baseline) is None:
        marks = f"{BETTER} marks it if it beats each of the others"
    else:
        marks = f"{BETTER} is better and {WORSE} is worse than {baseline}"
    test = f"at p < {SIGNIFICANCE}, by {_test_name(tests)}, {_correction(results)}"
    return [means, f"The best is bold; {marks} {test}."]


def signatures(columns: Sequence[ScoreColumn]) -> list[str]:
    return [column.signature or f"{column.name}|not recorded" for column in columns]


def _tests(blocks: Sequence[Block]) -> list[Difference]:
    comparisons = (each for block in blocks for each in block.comparisons.values())
    return [test for each in comparisons for test in each.differences.values()]


def _test_name(tests: Sequence[Difference]) -> str:
    if all(test.is_exact for test in tests):
        return "a two-sided exact paired permutation test"
    exact = f" (an exact permutation test where at most {MOST_FOR_EXACT} examples differ)"
    return "a two-sided paired t-test" + exact * any(test.is_exact for test in tests)


def _correction(results: Results) -> str:
    if not (name := _CORRECTIONS.get(results.method.correction)):
        return "with no correction for the number of tests"
    families = [
        f"the {counted(len(_tests([results.overall])), 'test')} on all rows",
        *(f"the {len(_tests(blocks)):,} by {by}" for by, blocks in results.breakdowns.items()),
    ]
    return f"after {name} correction for {', and apart for '.join(families)}"


def _sizes(block: Block, columns: Sequence[ScoreColumn]) -> str:
    metrics: dict[str, list[str]] = {}
    for name in (column.name for column in columns if column.name in block.comparisons):
        counts = sorted({each.count for each in block.comparisons[name].means.values()})
        size = f"{counts[0]:,}" + f" to {counts[-1]:,}" * (len(counts) > 1)
        metrics.setdefault(size, []).append(name)
    said = (
        f"n = {size} for {', '.join(names) if len(metrics) > 1 else 'all'}"
        for size, names in metrics.items()
    )
    return f"{'; '.join(said) or 'n = 0'}."


def _said_of(block: Block, results: Results, sentence: str) -> str:
    return f"{block.group}: {sentence}" if results.breakdowns else sentence
