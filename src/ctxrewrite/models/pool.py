"""One pool, which loads each model once for the whole process."""

import threading
from collections.abc import Callable, Hashable
from dataclasses import dataclass, field, replace
from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self, TypeVar

from ctxrewrite.models.adapters import Adapter, locate_adapter
from ctxrewrite.models.batches import raise_if_out_of_memory
from ctxrewrite.models.hub import locate
from ctxrewrite.progress import OnProgress, ignore_progress

if TYPE_CHECKING:
    from ctxrewrite.models.amr_parser import AmrParser
    from ctxrewrite.models.classifier import Classifier, Head
    from ctxrewrite.models.encoder import Encoder
    from ctxrewrite.models.generation import TextGenerator
    from ctxrewrite.models.judge import Judge
    from ctxrewrite.models.language import LanguageModel

_Model = TypeVar("_Model")

_loaded: dict[Hashable, Any] = {}
_lock = threading.Lock()


class Precision(StrEnum):
    EXACT = "exact"
    FAST = "fast"


def unload_models() -> None:
    """Free the memory of every loaded model. Each loads again when it is next needed."""
    with _lock:
        _loaded.clear()


def _saved_at(name: str) -> int:
    """When the weights in a folder last changed; 0 for a Hub id."""
    folder = Path(name).expanduser()
    weights = (*folder.glob("*.safetensors"), *folder.glob("*.bin"))
    return max((path.stat().st_mtime_ns for path in weights), default=0)


@dataclass(frozen=True)
class Models:
    """A way into the pool, with one device and precision."""

    device: str = "auto"
    precision: Precision = Precision.EXACT
    allow_pickle: bool = False
    on_progress: OnProgress = ignore_progress
    _saved_at: dict[str, int] = field(default_factory=dict, compare=False, repr=False)
    """Noted once, so that a run keeps its model and the next run gets a retrained one."""

    @property
    def exact(self) -> Self:
        return replace(self, precision=Precision.EXACT)

    def encoder(self, name: str, layer: int | None = None) -> "Encoder":
        from ctxrewrite.models.encoder import Encoder

        return self._load(Encoder, name, self.precision is Precision.FAST, layer)

    def classifier(self, name: str, head: "Head" = "sequence") -> "Classifier":
        from ctxrewrite.models.classifier import Classifier

        return self._load(Classifier, name, self.precision is Precision.FAST, head)

    def language_model(self, name: str) -> "LanguageModel":
        from ctxrewrite.models.language import LanguageModel

        return self._load(LanguageModel, name)

    def amr_parser(self, name: str) -> "AmrParser":
        from ctxrewrite.models.amr_parser import AmrParser

        return self._load(AmrParser, name)

    def text_generator(self, name: str) -> "TextGenerator":
        from ctxrewrite.models.generation import TextGenerator

        adapter = locate_adapter(name)
        return self._load(
            TextGenerator,
            adapter.base if adapter else name,
            self.precision is Precision.FAST,
            adapter,
        )

    def judge(self, adapter: Adapter) -> "Judge":
        from ctxrewrite.models.judge import Judge

        return self._load(Judge, adapter.base, self.precision is Precision.FAST, adapter)

    def _load(self, kind: Callable[..., _Model], name: str, *options: Hashable) -> _Model:
        homes = (name, *(str(each.folder) for each in options if isinstance(each, Adapter)))
        self._saved_at.update({at: _saved_at(at) for at in homes if at not in self._saved_at})
        key = (kind, name, *(self._saved_at[at] for at in homes), self.device, *options)
        with _lock:
            if key not in _loaded:
                checkpoint = locate(name, self.on_progress, self.allow_pickle)
                try:
                    _loaded[key] = kind(checkpoint, self.device, *options)
                except RuntimeError as error:
                    raise_if_out_of_memory(error)
                    raise
            model: _Model = _loaded[key]
            return model
