"""The TOML file that describes an experiment."""

import re
import tomllib
from pathlib import Path, PurePath
from typing import Annotated, Any, Self

from pydantic import (
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    PlainSerializer,
    PositiveInt,
    ValidationError,
)
from pydantic import model_validator as validator

from ctxrewrite import defaults
from ctxrewrite.errors import InputError, first_line
from ctxrewrite.llm.secrets import fingerprints, public_url, without_secrets
from ctxrewrite.records import Condition
from ctxrewrite.tables.files import InputFile

FORMAT_VERSION = 1
READY_EXAMPLES = "examples"

_Name = Annotated[str, Field(pattern=r"^\w[\w.+-]*$")]  # It becomes part of a file's name.
_Paths = Annotated[
    list[str], Field(min_length=1), BeforeValidator(lambda v: [v] if isinstance(v, str) else v)
]


class _Section(BaseModel):
    model_config = ConfigDict(extra="forbid", protected_namespaces=())

    def given(self, *left_out: str) -> dict[str, Any]:
        """The settings that have a value, so that the API's own defaults hold for the rest."""
        return self.model_dump(mode="json", exclude=set(left_out), exclude_none=True)


class Source(_Section):
    path: _Paths
    format: str
    context_size: int | None = None
    subreddits: list[str] | None = None
    columns: dict[str, str] | None = None
    encoding: str | None = None


class CorpusSettings(_Section):
    name: _Name
    sources: list[Source] = Field(min_length=1)
    task: str | None = None
    to: str | None = None
    sample: int | None = None
    min_words: int | None = None
    max_words: int | None = None
    max_context_words: int | None = None
    score_column: str | None = None
    context_score_column: str | None = None
    score_range: tuple[float, float] | None = None

    @validator(mode="before")
    @classmethod
    def _one_source_needs_no_list(cls, given: Any) -> Any:
        if not isinstance(given, dict) or "sources" in given:
            return given
        source = {key: value for key, value in given.items() if key in Source.model_fields}
        return {key: given[key] for key in given.keys() - source} | {"sources": [source]}

    @validator(mode="after")
    def _has_a_direction(self) -> Self:
        if self.is_ready and (
            self.sources[1:] or self.sources[0].path[1:] or self.given("name", "sources", "to")
        ):
            raise ValueError("ready examples are one table, taken whole; keep only path and to")
        if not (self.is_ready or self.task or self.to):
            raise ValueError("give it a task, or a style in `to`")
        return self

    @property
    def is_ready(self) -> bool:
        return any(source.format == READY_EXAMPLES for source in self.sources)


class ModelSettings(_Section):
    """`given` is what gets recorded, so it leaves out the secrets."""

    model: str = defaults.MODEL
    name: _Name | None = None
    candidates: int = 1
    shots: int | None = None
    temperature: float | None = None
    precision: str | None = None
    base_url: Annotated[str, PlainSerializer(public_url)] | None = None
    completion: bool | None = None
    max_tokens: int | None = None
    reasoning_effort: str | None = None
    extra_body: Annotated[dict[str, Any], PlainSerializer(without_secrets)] | None = None
    headers: Annotated[dict[str, str], PlainSerializer(fingerprints)] | None = None
    api_key_env: str | None = None
    concurrency: int | None = None
    retries: int | None = None
    timeout: float | None = None

    @property
    def label(self) -> str:
        return (
            self.name or re.sub(r"[^\w.+-]", "-", PurePath(self.model).name).lstrip(".") or "model"
        )


class ScoreSettings(_Section):
    precision: str | None = None
    alpha: float | None = None
    rescale: bool | None = None
    bertscore_model: str | None = None
    bertscore_layer: int | None = None
    nsp_model: str | None = None
    sbert_model: str | None = None
    language_model: str | None = None
    entailment_model: str | None = None
    support_model: str | None = None
    amr_model: str | None = None
    wordnet: str | None = None
    style_models: list[str] | None = None


class Settings(_Section):
    format_version: int = FORMAT_VERSION
    title: str = "Rewrites compared"
    seed: int = Field(0, ge=0)
    conditions: list[Condition] = Field(list(Condition), min_length=1)
    context_windows: list[PositiveInt] = []
    metrics: list[str] = ["paper", "ctxquality"]
    styles: list[str] = []
    corpora: list[CorpusSettings] = Field(min_length=1)
    models: list[ModelSettings] = Field([ModelSettings()], min_length=1)
    scoring: ScoreSettings = ScoreSettings()

    @validator(mode="after")
    def _names_differ(self) -> Self:
        for names in ([each.name for each in self.corpora], [each.label for each in self.models]):
            if len({name.lower() for name in names}) < len(names):
                raise ValueError(f"two of {', '.join(names)} are alike; give each its own `name`")
        return self


def read_settings(path: Path) -> Settings:
    try:
        given = tomllib.loads(InputFile(str(path)).read_text())
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        raise InputError(f"{path} is not valid TOML ({first_line(error)}); mend it") from None
    if given.get("format_version", FORMAT_VERSION) != FORMAT_VERSION:
        raise InputError(f"{path} is for a newer ctxrewrite; upgrade to read it")
    try:
        return Settings.model_validate(given)
    except ValidationError as error:
        first = min(error.errors(), key=lambda each: each["type"] != "extra_forbidden")
        place = " ".join(str(key + 1 if isinstance(key, int) else key) for key in first["loc"])
        cause = "no such setting" if first["type"] == "extra_forbidden" else first["msg"]
        raise InputError(
            f"{path}: {place or 'settings'}: {cause.removeprefix('Value error, ')}; "
            "docs/experiments.md lists the settings"
        ) from None
