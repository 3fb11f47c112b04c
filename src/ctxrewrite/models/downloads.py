"""Ask the Hugging Face Hub what a model consists of, and download that."""

import logging
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from fnmatch import fnmatch
from pathlib import Path
from typing import Any

from ctxrewrite.errors import ModelError, first_line
from ctxrewrite.progress import OnProgress, Progress, ignore_progress

log = logging.getLogger(__name__)

SAFE_WEIGHTS = "model*.safetensors"
PICKLED_WEIGHTS = "pytorch_model*.bin"
_SETTINGS = ("*.json", "*.txt", "*.jinja", "*.model")


def download(repo: str, revision: str | None, on_progress: OnProgress, allow_pickle: bool) -> Path:
    """Fetch what the snapshot lacks, and return its folder."""
    import huggingface_hub as hub

    activity = f"Downloading {repo}"
    with _asking_the_hub(repo):
        # This also stores the list of the repository's files, for later look-ups with no network.
        quiet = _bar_reporting_to(ignore_progress, activity, 0, 0)
        first = hub.snapshot_download(
            repo, revision=revision, allow_patterns="config.json", tqdm_class=quiet
        )
        folder = Path(first)
        sizes = missing_files(repo, folder.name, folder, allow_pickle)
        total, done = sum(sizes.values()), 0
        if sizes:
            log.warning("%s (%s MB)", activity, f"{total / 1e6:,.0f}")
        for name, size in sizes.items():
            bar = _bar_reporting_to(on_progress, activity, done, total)
            hub.hf_hub_download(repo, name, revision=folder.name, tqdm_class=bar)
            done += size
            on_progress(Progress(activity, done, total, "bytes"))
    return folder


def missing_files(
    repo: str, revision: str | None, folder: Path | None, allow_pickle: bool
) -> dict[str, int]:
    """The size of each file that a download would add to `folder`."""
    import huggingface_hub as hub

    if (sizes := _stored_listing(repo, revision)) is None:
        with _asking_the_hub(repo):
            entries = hub.list_repo_tree(repo, revision=revision, recursive=True)
            sizes = {each.path: each.size for each in entries if isinstance(each, hub.RepoFile)}
    names = _files_to_fetch(repo, sizes, allow_pickle)
    return {name: sizes[name] for name in names if not (folder and (folder / name).is_file())}


def download_if_there(repo: str, commit: str, name: str) -> None:
    """Another program may have cached the model without a file that only we read."""
    import huggingface_hub as hub
    from huggingface_hub.errors import RemoteEntryNotFoundError

    listing = _stored_listing(repo, commit)
    if listing is None:
        # Anything but None says that the file is there, or is known not to exist.
        is_wanted = hub.try_to_load_from_cache(repo, name, revision=commit) is None
    else:
        is_wanted = name in listing
    if is_wanted:
        with _asking_the_hub(repo, f"{name} of "), suppress(RemoteEntryNotFoundError):
            quiet = _bar_reporting_to(ignore_progress, name, 0, 0)
            hub.hf_hub_download(repo, name, revision=commit, tqdm_class=quiet)


def no_such_model(name: str) -> ModelError:
    return ModelError(
        f"unknown model {name!r}: it is neither a folder nor a Hub model that you can read; "
        "check the spelling, or set HF_TOKEN if it is private or gated"
    )


def only_pickles(name: str) -> ModelError:
    return ModelError(
        f"{name} has only pickled weights, which can run code; pass --allow-pickle if you trust it"
    )


def _stored_listing(repo: str, revision: str | None) -> dict[str, int] | None:
    from huggingface_hub import get_cached_repo_tree
    from huggingface_hub.errors import CachedRepoTreeNotFoundError

    try:
        return {each.path: each.size for each in get_cached_repo_tree(repo, revision=revision)}
    except CachedRepoTreeNotFoundError:
        return None


def _files_to_fetch(repo: str, names: Mapping[str, int], allow_pickle: bool) -> list[str]:
    """Settings first and weights last, so that a folder with its weights is a whole one."""
    weights = [name for name in names if fnmatch(name, SAFE_WEIGHTS) and "/" not in name]
    if not weights:
        weights = [name for name in names if fnmatch(name, PICKLED_WEIGHTS)]
        if weights and not allow_pickle:
            raise only_pickles(repo)
    if not weights or "config.json" not in names:
        raise ModelError(f"{repo} has no config.json and weights; choose a transformers model")
    settings = [
        name
        for name in names
        if any(fnmatch(name, pattern) for pattern in _SETTINGS)
        and ("/" not in name or name.endswith("_Pooling/config.json"))
    ]
    return settings + weights


@contextmanager
def _asking_the_hub(repo: str, part: str = "") -> Iterator[None]:
    from huggingface_hub.errors import HfHubHTTPError

    try:
        yield
    except ModelError:
        raise
    except Exception as error:  # The Hub client lets its HTTP library's own errors through.
        cause = error.__cause__ if isinstance(error.__cause__, HfHubHTTPError) else error
        if isinstance(cause, HfHubHTTPError) and cause.response.status_code in (401, 403, 404):
            raise no_such_model(repo) from error
        raise ModelError(
            f"could not download {part}{repo} ({first_line(cause)}); check the network and the "
            "free disk space, then run again, or give a model folder"
        ) from error


def _bar_reporting_to(on_progress: OnProgress, activity: str, before: int, total: int) -> Any:
    """The Hub client reports progress only through a tqdm class."""
    from tqdm import tqdm

    class Bar(tqdm):  # type: ignore[misc]
        def __init__(self, iterable: Any = None, initial: int = 0, **_: Any) -> None:
            super().__init__(iterable, initial=initial, disable=True)

        def update(self, n: int = 1) -> None:
            self.n += n
            on_progress(Progress(activity, min(before + self.n, total), total, "bytes"))

    return Bar
