"""The JSON that the routes take and give."""

from typing import Annotated, Literal

from pydantic import BaseModel, ConfigDict, Field

from ctxrewrite.records import Kind, Status
from ctxrewrite.text.changes import Change

LIMITS = {"source": 4000, "context": 20_000, "to": 200, "term": 200, "keep": 50, "rows": 64}
"""In characters, or in items for `keep` and `rows`."""

Text = Annotated[str, Field(max_length=LIMITS["source"])]
Term = Annotated[str, Field(max_length=LIMITS["term"])]
Context = Annotated[
    Annotated[str, Field(max_length=LIMITS["context"])]
    | Annotated[list[Text], Field(max_length=100)]
    | None,
    Field(description="What came before: a text, or turns or sentences, oldest first."),
]
Id = Annotated[Text | int | None, Field(description="Your own, which comes back in the reply.")]


class _Strict(BaseModel):
    model_config = ConfigDict(extra="forbid")


class RewriteRequest(_Strict):
    id: Id = None
    source: Text
    to: Annotated[
        str, Field(max_length=LIMITS["to"], description="A style's name, or a description.")
    ]
    context: Context = ""
    kind: Kind = Kind.CONVERSATION
    condition: Literal["contextual", "non-contextual"] = "contextual"
    keep: Term | Annotated[list[Term], Field(max_length=LIMITS["keep"])] = Field(
        [], description="Terms that must survive letter for letter."
    )
    alternatives: int | None = Field(
        None, ge=1, le=5, description="How many different rewrites that pass to look for."
    )


class Outcome(BaseModel):
    """What became of a text, or of one of its passages."""

    status: Status
    rewrite: str | None
    reasons: list[str] = Field([], description="Why it is `unverified` or `unmendable`, as codes.")
    explanations: list[str] = Field([], description="A sentence for each reason, for the author.")
    alternatives: list[str] = Field([], description="If asked for, those that pass, best first.")
    flags: list[str]
    candidates: int = Field(1, description="How many were generated, or the most for a passage.")


class Passage(Outcome):
    source: str
    context: list[str]


class SkippedPart(BaseModel):
    part: str = Field(description="What it is, such as `heading`, `quotation` or `signature`.")
    line: int
    text: str


class RewriteReply(Outcome):
    id: Id = None
    ok: bool
    checked: bool = Field(description="If not, `ok` says only that the model answered.")
    model: str
    changes: list[Change]
    passages: list[Passage] = Field([], description="If the text went passage by passage.")
    skipped: list[SkippedPart] = Field([], description="What is not the author's prose, and stays.")


class RowToScore(BaseModel):
    """Other columns are ignored, so that rows from `rewrite` can be sent as they are."""

    id: Id = None
    rewrite: Text | None
    source: Text | None = None
    context: Context = ""
    reference: Text | Annotated[list[Text], Field(max_length=10)] | None = []
    kind: Kind = Kind.CONVERSATION
    source_style: Text | None = None
    target_style: Text | None = None


class ScoreRequest(_Strict):
    rows: Annotated[list[RowToScore], Field(min_length=1, max_length=LIMITS["rows"])]


class ScoredRow(BaseModel):
    id: Id = None
    scores: dict[str, float | None]
    flags: list[str]


class ScoreReply(BaseModel):
    rows: list[ScoredRow]
    signatures: dict[str, str]


class Settings(BaseModel):
    checked: bool = Field(description="Whether rewrites are checked.")
    deadline: float = Field(description="The seconds that a request may take.")
    limits: dict[str, int]
    floors: dict[str, float] = Field(description="A rewrite that scores under one is not `ok`.")
    style_floors: dict[str, float] = Field(description="Styles with their own floor for `style`.")


class Problem(BaseModel):
    error: str
