"""Find a model on disk, or download it from the Hugging Face Hub."""

import hashlib
import json
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

from ctxrewrite import defaults
from ctxrewrite.errors import ModelError
from ctxrewrite.models import downloads
from ctxrewrite.progress import OnProgress, ignore_progress

BORROWED_TOKENIZERS = {"tomh/toxigen_hatebert": "google-bert/bert-base-uncased"}
_VOCABULARIES = ("tokenizer.json", "vocab.*", "*.model")


@dataclass(frozen=True)
class Checkpoint:
    """A model's files on this machine."""

    name: str
    folder: Path
    from_hub: bool

    def __str__(self) -> str:
        return f"{self.name}@{self.revision}"

    @cached_property
    def revision(self) -> str:
        """The Hub commit or, for a folder, a hash of its weights."""
        if self.from_hub:
            return self.folder.name[:8]
        combined = hashlib.sha256()
        for path in _weights_in(self.folder):
            with path.open("rb") as file:
                combined.update(hashlib.file_digest(file, "sha256").digest())
        return combined.hexdigest()[:8]

    @property
    def is_pickled(self) -> bool:
        return not any(self.folder.glob(downloads.SAFE_WEIGHTS))

    def read_json(self, name: str) -> Any:
        """A settings file of the model, or None if it has none of that name."""
        path = self.folder / name
        if self.from_hub and not path.is_file():
            downloads.download_if_there(self.name, self.folder.name, name)
        try:
            return json.loads(path.read_bytes()) if path.is_file() else None
        except ValueError as error:
            raise ModelError(f"{path} is not valid JSON ({error}); restore the file") from None


def locate(name: str, on_progress: OnProgress, allow_pickle: bool = False) -> Checkpoint:
    """Resolve a folder, a Hub id or `id@revision`. A downloaded model needs no network."""
    repo, revision = repo_and_revision(name)
    checkpoint = on_disk(name) or Checkpoint(
        repo, downloads.download(repo, revision, on_progress, allow_pickle), from_hub=True
    )
    if checkpoint.is_pickled and not allow_pickle:
        raise downloads.only_pickles(name)
    return checkpoint


def on_disk(name: str) -> Checkpoint | None:
    """The model, if it can be loaded with no download."""
    folder = Path(name).expanduser()
    if folder.is_dir():
        if not (folder / "config.json").is_file() or not _weights_in(folder):
            raise ModelError(f"{name} is not a model folder: it needs config.json and weights")
        return Checkpoint(name, folder, from_hub=False)
    repo, revision = repo_and_revision(name)
    snapshot = _snapshot(repo, revision)
    return Checkpoint(repo, snapshot, from_hub=True) if snapshot and _is_whole(snapshot) else None


def bytes_to_download(name: str, allow_pickle: bool) -> int:
    """This asks the Hub only about a model that is not on disk."""
    if on_disk(name):
        locate(name, ignore_progress, allow_pickle)  # It may yet be refused.
        return 0
    repo, revision = repo_and_revision(name)
    missing = downloads.missing_files(repo, revision, _snapshot(repo, revision), allow_pickle)
    return sum(missing.values())


def fetch(name: str, on_progress: OnProgress, allow_pickle: bool) -> None:
    """Leave nothing to download later, even of a snapshot that another program began."""
    checkpoint = locate(name, on_progress, allow_pickle)
    if checkpoint.from_hub:
        downloads.download(checkpoint.name, checkpoint.folder.name, on_progress, allow_pickle)


def cache_folder() -> Path:
    from huggingface_hub import constants

    return Path(constants.HF_HUB_CACHE)


def repo_and_revision(name: str) -> tuple[str, str | None]:
    repo, _, revision = name.partition("@")
    return repo, revision or defaults.PINNED_REVISIONS.get(repo)


def _weights_in(folder: Path) -> list[Path]:
    return sorted(folder.glob(downloads.SAFE_WEIGHTS)) or sorted(
        folder.glob(downloads.PICKLED_WEIGHTS)
    )


def _snapshot(repo: str, revision: str | None) -> Path | None:
    from huggingface_hub import try_to_load_from_cache

    try:
        config = try_to_load_from_cache(repo, "config.json", revision=revision)
    except ValueError:
        raise downloads.no_such_model(repo) from None
    return Path(config).parent if isinstance(config, str) else None


def _is_whole(folder: Path) -> bool:
    weights = _weights_in(folder)
    if not weights or not any(any(folder.glob(pattern)) for pattern in _VOCABULARIES):
        return False
    # Shards are named like model-00001-of-00002; an interrupted download lacks some.
    _, _, shards = weights[0].stem.partition("-of-")
    return len(weights) >= int(shards or 1)
