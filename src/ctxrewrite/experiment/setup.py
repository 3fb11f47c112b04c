"""An experiment's settings, turned into the objects that do its work."""

import inspect
import os
from dataclasses import dataclass, replace
from pathlib import Path

from ctxrewrite.errors import SettingError
from ctxrewrite.experiment.settings import CorpusSettings, ModelSettings, Settings
from ctxrewrite.llm.backends import model_named
from ctxrewrite.llm.endpoint import Endpoint
from ctxrewrite.metrics.plugins import is_address
from ctxrewrite.metrics.scorer import Scorer
from ctxrewrite.progress import OnProgress, Progress
from ctxrewrite.records import Row
from ctxrewrite.rewriting.rewriter import Rewriter
from ctxrewrite.styles.style import STYLE_FILE

_OF_A_SERVER = inspect.signature(Endpoint).parameters


@dataclass(frozen=True)
class Setup:
    settings: Settings
    home: Path
    """Paths in the settings start from here."""
    run_options: Row
    """`device`, `allow_pickle` and `on_progress`, none of which is a reason to redo a step."""

    def styles(self, corpus: CorpusSettings | None = None) -> list[Path]:
        """The folders that all corpora know, and the one that only `corpus` is rewritten to."""
        target = corpus and self.target(corpus)
        own = [target] if isinstance(target, Path) else []
        return [*map(self.path, self.settings.styles), *own]

    @property
    def scoring(self) -> Row:
        given = self.settings.scoring.given()
        located: Row = {
            n: self._located(v) for n, v in given.items() if n.endswith(("_model", "wordnet"))
        }
        if classifiers := [each.partition("=") for each in given.get("style_models", ())]:
            located["style_models"] = [
                self._located(m) + "".join(labels) for m, *labels in classifiers
            ]
        return given | located

    def target(self, corpus: CorpusSettings) -> Path | str | None:
        """A style's folder beside the settings, or else its name or description."""
        folder = self.path(corpus.to or "")
        return folder if corpus.to and os.path.isfile(folder / STYLE_FILE) else corpus.to  # noqa: PTH113

    def path(self, given: str) -> Path:
        return self.home / Path(given).expanduser()

    def scorer(self, corpus: CorpusSettings) -> Scorer:
        if any(map(is_address, self.settings.metrics)):
            raise SettingError(
                "a settings file may not run code; register your metric by an entry point, and "
                "give its name in `metrics`"
            )
        styles = self.styles(corpus)
        return Scorer(self.settings.metrics, styles=styles, **self.scoring, **self.run_options)

    def rewriter(self, model: ModelSettings) -> Rewriter:
        given = model.given("model", "name")
        server = {name: getattr(model, name) for name in given if name in _OF_A_SERVER}
        given = {name: value for name, value in given.items() if name not in server}
        generator = model_named(
            model.model if model.base_url else self._located(model.model),
            server | {"cache": True} if server else {},
            is_served=bool(model.base_url),
            refusal=lambda option: f"{model.label}: {option} is for a server; add base_url",
        )
        return Rewriter(
            generator, seed=self.settings.seed, styles=self.styles(), **given, **self.run_options
        )

    def watching(self, subject: str) -> OnProgress:
        def on_progress(now: Progress) -> None:
            self.run_options["on_progress"](replace(now, activity=f"{now.activity} ({subject})"))

        return on_progress

    def _located(self, model: str) -> str:
        """A folder beside the settings, or else a Hub id."""
        return str(path) if os.path.isdir(path := self.path(model)) else model  # noqa: PTH112
