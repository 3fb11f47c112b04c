"""Prepare corpora into a file, and record beside it how that was done."""

import os
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from ctxrewrite.corpora.corpus import Corpus
from ctxrewrite.corpora.preparation import Preparer
from ctxrewrite.corpora.turns import Skips
from ctxrewrite.records import Row
from ctxrewrite.tables.sidecar import write_sidecar
from ctxrewrite.tables.writing import Destination

_RECORDED = ("format", "context_size", "subreddits", "columns")


@dataclass
class Prepared:
    rows: int = 0
    directions: Counter[str] = field(default_factory=Counter)
    skips: Skips = field(default_factory=Skips)


def prepare_to_file(
    preparer: Preparer,
    corpora: Corpus | Sequence[Corpus],
    output: str | os.PathLike[str],
    *,
    format: str | None = None,
) -> Prepared:
    """Write a preparer's examples to a table, with a `.meta.json` beside it.

    Args:
        preparer: Makes the examples.
        corpora: One `Corpus`, or several as one pool.
        output, format: As the path and format of `write_table`.

    Returns:
        The number of `rows`, their counts by direction in `directions`, and the `skips`.

    Raises:
        OutputError: The output cannot be written, or would take the place of an input.
        InputError, SettingError, ModelError: As for `Preparer.prepare`.
    """
    corpora = [corpora] if isinstance(corpora, Corpus) else corpora
    destination = Destination.of(output, format, [path for each in corpora for path in each.paths])
    prepared = Prepared()

    def counted() -> Iterator[Row]:
        for row in preparer.stream(corpora, prepared.skips):
            prepared.rows += 1
            if preparer.task:
                prepared.directions[f"{row['source_style']} to {row['target_style']}"] += 1
            yield row

    destination.write(counted())
    if destination.path:
        read = [{name: getattr(each, name) for name in _RECORDED} for each in corpora]
        recorded = {"preparer": preparer.signature, "corpora": read}
        write_sidecar(output, recorded | {"skipped": prepared.skips.reasons})
    return prepared
