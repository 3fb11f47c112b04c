"""Run `claims.toml`, and print the differences that the paper's sections 6.2 and 7.3 are about."""

import argparse
from pathlib import Path

from ctxrewrite import read_table, run_experiment
from ctxrewrite.analysis.columns import ScoreTable
from ctxrewrite.analysis.comparison import compare
from ctxrewrite.analysis.scores import read_scores
from ctxrewrite.report.numbers import figure, p_value


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder that docs/benchmarks.md describes")
    parser.add_argument("output", type=Path)
    given = parser.parse_args()
    template = Path(__file__).with_suffix(".toml").read_text()
    given.output.mkdir(parents=True, exist_ok=True)
    settings = given.output / "experiment.toml"
    settings.write_text(template.replace('"DATA/', f'"{given.data.resolve().as_posix()}/'))
    scores = ScoreTable(read_table(run_experiment(settings, given.output).scores))

    metrics = scores.required(())
    rows = read_scores(scores, metrics).rows
    print("| metric | n | contextual | minus non-contextual | p | minus random-context | p |")
    print("|---|--:|--:|--:|--:|--:|--:|")
    for metric in metrics:
        found = compare(rows, metric)
        contextual, *others = found.means
        cells = [
            f"`{metric.name}`",
            found.means[contextual].count,
            figure(found.means[contextual].mean),
        ]
        for other in others:
            test = found.differences[contextual, other]
            ends = (test.estimate.mean, test.estimate.low, test.estimate.high)
            mean, low, high = (figure(end, found.means[contextual].mean) for end in ends)
            cells += [f"{mean} ({low}, {high})", p_value(test.p)]
        print(f"| {' | '.join(map(str, cells))} |")


if __name__ == "__main__":
    main()
