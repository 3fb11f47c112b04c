"""Prepare, rewrite, score and report, redoing only what a change affects."""

import os
from collections import ChainMap
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import chain
from pathlib import Path

from ctxrewrite.experiment.examples import Examples
from ctxrewrite.experiment.settings import CorpusSettings, ModelSettings, Settings, read_settings
from ctxrewrite.experiment.setup import Setup
from ctxrewrite.experiment.steps import RECORD, Steps
from ctxrewrite.jobs.fingerprints import files_behind, fingerprint
from ctxrewrite.jobs.journal import sole_writer
from ctxrewrite.jobs.runs import rewrite_to_file, score_to_file
from ctxrewrite.jobs.tally import Tally
from ctxrewrite.models.pool import unload_models
from ctxrewrite.progress import OnProgress, ignore_progress
from ctxrewrite.records import Condition, PlacedRow, Row
from ctxrewrite.report.writing import write_report
from ctxrewrite.rewriting.rewriter import Rewriter
from ctxrewrite.tables import Table, read_table, write_table
from ctxrewrite.tables.sidecar import write_sidecar


@dataclass(frozen=True, slots=True)
class ExperimentRun:
    scores: Path
    report: Path
    tally: Tally
    faults: list[str]
    """The first few records of each corpus that could not be read."""
    made: list[str]
    reused: list[str]
    """Files that an earlier run had made from the same inputs and settings."""


@dataclass(frozen=True, slots=True)
class _System:
    model: ModelSettings
    condition: Condition
    window: int | None = None

    @property
    def name(self) -> str:
        return f"{self.model.label}/{self.condition}" + (f"-{self.window}" if self.window else "")


_Rewrites = Sequence[tuple[_System, Path]]


def run_experiment(
    settings: str | os.PathLike[str],
    output: str | os.PathLike[str],
    *,
    device: str = "auto",
    allow_pickle: bool = False,
    on_progress: OnProgress = ignore_progress,
) -> ExperimentRun:
    """Prepare, rewrite, score and report. A rerun redoes only what a change affects.

    Args:
        settings: A TOML file, whose paths start from its own folder.
        output: The folder to fill.
        device, allow_pickle, on_progress: As for `Scorer`.

    Returns:
        The paths of the `scores` and the `report`, a `tally` as from `rewrite_to_file`, the
        corpora's first `faults`, and the files that were `made` or `reused`.

    Raises:
        InputError: The settings or a corpus cannot be used.
        OutputError: The folder cannot be written, or another run is writing it.
        SettingError, ModelError, EndpointError: A setting, a model or a server cannot work.
    """
    read, folder = read_settings(Path(settings)), Path(output)
    with sole_writer(folder / RECORD):
        run_options = {"device": device, "allow_pickle": allow_pickle, "on_progress": on_progress}
        return _run(Setup(read, Path(settings).parent, run_options), Steps(folder, read.given()))


def _run(setup: Setup, steps: Steps) -> ExperimentRun:
    # A slip in any setting fails now, not hours in.
    settings = setup.settings
    rewriters = [(model, setup.rewriter(model)) for model in settings.models]
    corpora = [Examples(corpus, setup) for corpus in settings.corpora]

    for examples in corpora:
        examples.prepare(steps)
    rewrites = []
    for model, rewriter in rewriters:
        systems = [_System(model, condition) for condition in dict.fromkeys(settings.conditions)]
        systems += [
            _System(model, Condition.CONTEXTUAL, n) for n in sorted({*settings.context_windows})
        ]
        for examples in corpora:
            files = [(each, _rewritten(examples, each, rewriter, setup, steps)) for each in systems]
            rewrites.append((examples, files))
        if rewriters[1:]:
            unload_models()
    scored = [_scored(examples, files, setup, steps) for examples, files in rewrites]
    scores, report = _reported(scored, settings, steps)

    tally, faults = Tally(), [fault for examples in corpora for fault in examples.faults]
    for row in read_table(scores):
        tally.add(row)
    return ExperimentRun(scores, report, tally, faults, steps.made, steps.reused)


def _rewritten(
    examples: Examples, system: _System, rewriter: Rewriter, setup: Setup, steps: Steps
) -> Path:
    def write(path: Path) -> Row:
        watch = setup.watching(f"{corpus.name}, {system.name}")
        own = replace(rewriter, context_window=system.window, on_progress=watch)
        to = setup.target(corpus)
        tally = rewrite_to_file(own, examples.table, path, to=to, condition=system.condition)
        # A server's failures may pass, and its other replies are in the cache.
        failed = tally.faulty - tally.flags["malformed"]
        return {"rewriter": own.signature(system.condition), "to_retry": failed}

    corpus = examples.corpus
    rewriter = replace(rewriter, styles=setup.styles(corpus))
    settings = [
        system.model.given("concurrency", "retries", "timeout"),
        setup.settings.seed,
        corpus.given(),
    ]
    key = fingerprint(settings, rows=examples.table, files=files_behind(rewriter))
    return steps.make(f"rewrites/{corpus.name}/{system.name}.jsonl", key, write)


def _scored(examples: Examples, files: _Rewrites, setup: Setup, steps: Steps) -> Path:
    def write(path: Path) -> Row:
        own = replace(scorer, on_progress=setup.watching(name))
        return {"signatures": score_to_file(own, table, path).signatures}

    corpus, scorer = examples.corpus, examples.scorer
    name = f"{corpus.name}/{files[0][0].model.label}"
    table = _side_by_side(corpus, files)
    settings = [setup.settings.metrics, setup.settings.scoring.given()]
    key = fingerprint(settings, rows=table, files=files_behind(scorer))
    return steps.make(f"scores/{name}.jsonl", key, write)


def _reported(scored: Sequence[Path], settings: Settings, steps: Steps) -> tuple[Path, Path]:
    def merge(path: Path) -> Row:
        write_table(chain.from_iterable(map(read_table, scored)), path)
        signatures = ChainMap(*(steps.record_of(each)["signatures"] for each in scored))
        write_sidecar(path, {"signatures": dict(signatures)})
        return {}

    def report(path: Path) -> Row:
        write_report(read_table(scores), path, title=settings.title, seed=settings.seed)
        return {}

    key = fingerprint(list(map(steps.record_of, scored)), files=scored)
    scores = steps.make("scores.jsonl", key, merge)
    key = fingerprint([key, settings.title, settings.seed])
    return scores, steps.make("report.html", key, report)


def _side_by_side(corpus: CorpusSettings, rewrites: _Rewrites) -> Table:
    """An example's rows come together, so that its source and context are encoded once."""
    tables = [read_table(path) for _, path in rewrites]

    def open_rows() -> Iterator[PlacedRow]:
        for rows in zip(*tables, strict=True):
            for (system, _), row in zip(rewrites, rows, strict=True):
                about = {"corpus": corpus.name, "model": system.model.label, "system": system.name}
                window = {"context_window": system.window} if system.window else {}
                yield PlacedRow(row | about | window, row.place, row.problem)

    count = sum(table.row_count or 0 for table in tables)
    return replace(tables[0], row_count=count, open_rows=open_rows)
