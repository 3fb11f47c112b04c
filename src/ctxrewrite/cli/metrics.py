"""`ctxrewrite metrics`"""


def metrics() -> None:
    """List the metrics, what each needs, and the sets that hold it."""
    from ctxrewrite.cli.display import show_grid
    from ctxrewrite.metrics.options import ScoreOptions
    from ctxrewrite.metrics.plugins import installed
    from ctxrewrite.metrics.registry import METRICS, SETS
    from ctxrewrite.metrics.selection import metrics_named

    lines = [["metric", "better", "needs", "sets"]]
    for metric in metrics_named([*METRICS, *installed()], ScoreOptions()):
        name = metric.name
        sets = ", ".join(each for each, members in SETS.items() if name in members)
        direction = "lower" if metric.lower_is_better else "higher"
        lines.append([name, direction, ", ".join(metric.needs), sets])
    show_grid(lines, numbers=False, stderr=False)
