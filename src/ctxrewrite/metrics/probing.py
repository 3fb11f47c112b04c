"""Run a probe on the token vectors that BERTScore already has."""

from collections.abc import Sequence
from functools import lru_cache
from pathlib import Path

from ctxrewrite.errors import InputError, unknown_choice
from ctxrewrite.metrics.cache import ChunkCache
from ctxrewrite.models.pool import Models
from ctxrewrite.probes.probe import Probe, read_probe


def probe_probabilities(
    path: Path, label: str, texts: Sequence[str], models: Models, memo: ChunkCache
) -> list[float | None]:
    """None for a text that is too long."""
    probe = loaded_probe(path)
    if label not in probe.labels:
        raise InputError(f"{path}: {unknown_choice('label', label, probe.labels)}")
    encoder = models.encoder(probe.encoder, probe.layer)
    fitting = list(filter(encoder.fits, texts))
    encoded = dict(zip(fitting, memo.each_once(encoder, encoder.encode, fitting), strict=True))
    return [probe.probability(encoded[t].vectors, label) if t in encoded else None for t in texts]


def probe_settings(paths: Sequence[Path], models: Models) -> dict[str, object]:
    probes = [loaded_probe(path) for path in dict.fromkeys(paths)]
    encoder = models.encoder(probes[0].encoder, probes[0].layer)
    return {**encoder.settings, "probes": "+".join(probe.revision for probe in probes)}


def loaded_probe(path: Path) -> Probe:
    return _read(path.resolve(), path.stat().st_mtime_ns if path.exists() else 0)


@lru_cache(maxsize=64)
def _read(path: Path, _changed_at: int) -> Probe:
    return read_probe(path)
