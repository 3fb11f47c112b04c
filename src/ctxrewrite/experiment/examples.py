"""The examples of one of an experiment's corpora."""

import logging
from itertools import chain
from pathlib import Path

from ctxrewrite.corpora.corpus import Corpus
from ctxrewrite.corpora.preparation import Preparer
from ctxrewrite.experiment.settings import CorpusSettings
from ctxrewrite.experiment.setup import Setup
from ctxrewrite.experiment.steps import Steps
from ctxrewrite.jobs.fingerprints import files_behind, fingerprint
from ctxrewrite.jobs.preparing import prepare_to_file
from ctxrewrite.metrics.registry import METRICS
from ctxrewrite.metrics.scorer import Scorer
from ctxrewrite.records import Row
from ctxrewrite.tables import Table, read_table
from ctxrewrite.tables.formats import split_sheet

log = logging.getLogger(__name__)


class Examples:
    """Making one checks its settings. `prepare` does the work."""

    def __init__(self, corpus: CorpusSettings, setup: Setup) -> None:
        self.corpus, self._setup = corpus, setup
        self.faults: list[str] = []
        self._paths = [list(map(setup.path, source.path)) for source in corpus.sources]
        self.scorer = setup.scorer(corpus)
        if target := setup.target(corpus):
            self.scorer.catalog.resolve(target)
        if corpus.is_ready:
            first = corpus.sources[0]
            self.table = read_table(
                self._paths[0][0], columns=first.columns, encoding=first.encoding
            )
            return
        labelling = ("precision", "style_models") if corpus.task else ()
        self._options: Row = corpus.given("sources", "to") | {"seed": setup.settings.seed}
        self._options |= {n: v for n, v in setup.scoring.items() if n in labelling}
        self._preparer = Preparer(**self._options, **setup.run_options)
        sources = zip(self._paths, corpus.sources, strict=True)
        self._pool = [Corpus(paths, **source.given("path")) for paths, source in sources]

    def prepare(self, steps: Steps) -> None:
        if not self.corpus.is_ready:
            corpus = (Path(split_sheet(str(path))[0]) for path in chain(*self._paths))
            files = [*corpus, *files_behind(self._preparer)]
            key = fingerprint([self.corpus.given("to"), self._options], files=files)
            path = steps.make(f"examples/{self.corpus.name}.jsonl", key, self._write)
            self.table, self.faults = read_table(path), steps.record_of(path)["faults"]
        _check_usable(self.table, self.scorer, self._setup)

    def _write(self, path: Path) -> Row:
        skips = prepare_to_file(self._preparer, self._pool, path).skips
        signature = self._preparer.signature
        return {"preparer": signature, "skipped": skips.reasons, "faults": skips.first_faults}


def _check_usable(table: Table, scorer: Scorer, setup: Setup) -> None:
    """What scoring would find out only after all the rewriting."""
    for name in filter(METRICS.__contains__, setup.settings.metrics):
        for column in {*METRICS[name](scorer).needs} - {"rewrite", "target_style"}:
            table.require(column, name, "leave that metric out")
    most = max(setup.settings.context_windows, default=0)
    sizes = (len(row["context"]) for row in table if isinstance(row.get("context"), list))
    if (longest := max(sizes, default=most)) < most:
        log.warning("%s has only %d of the %d turns or sentences swept.", table.name, longest, most)
