"""Every metric by name, and the named sets of them."""

from collections.abc import Callable

from ctxrewrite.metrics.bertscore import BertScore
from ctxrewrite.metrics.ctxquality import CtxQuality
from ctxrewrite.metrics.ctxsimfit import CtxSimFit
from ctxrewrite.metrics.fit import Fit
from ctxrewrite.metrics.fluency import Fluency
from ctxrewrite.metrics.meaning import Meaning
from ctxrewrite.metrics.meteor import Meteor
from ctxrewrite.metrics.metric import Metric
from ctxrewrite.metrics.nsp import Nsp, NspMargin
from ctxrewrite.metrics.options import ScoreOptions
from ctxrewrite.metrics.perplexity import Perplexity
from ctxrewrite.metrics.rouge import Rouge
from ctxrewrite.metrics.rubric import Rubric
from ctxrewrite.metrics.sbert import SentenceBert
from ctxrewrite.metrics.similarity import (
    AgainstReferences,
    AgainstSource,
    ContextInfused,
    Similarity,
)
from ctxrewrite.metrics.smatch import Smatch
from ctxrewrite.metrics.style import StyleStrength
from ctxrewrite.metrics.translation import SacreBleu
from ctxrewrite.metrics.wer import WordErrorRate

_Maker = Callable[[ScoreOptions], Metric]


def _forms(name: str, make: Callable[[ScoreOptions], Similarity]) -> dict[str, _Maker]:
    return {
        name: lambda options: AgainstSource(make(options)),
        f"{name}_ctx": lambda options: ContextInfused(make(options)),
        f"{name}_ref": lambda options: AgainstReferences(make(options)),
    }


METRICS: dict[str, _Maker] = {
    **_forms("rouge", lambda _: Rouge()),
    **_forms("rouge1", lambda _: Rouge(1)),
    **_forms("rouge2", lambda _: Rouge(2)),
    **_forms("meteor", Meteor),
    **_forms("wer", lambda _: WordErrorRate()),
    "bleu": lambda _: SacreBleu("bleu", "source"),
    "bleu_ref": lambda _: SacreBleu("bleu", "reference"),
    "chrf": lambda _: SacreBleu("chrf", "source"),
    "chrf_ref": lambda _: SacreBleu("chrf", "reference"),
    **_forms("bertscore", BertScore),
    **_forms("sbert", SentenceBert),
    "smatch": lambda options: Smatch(options, ""),
    "smatch_ctx": lambda options: Smatch(options, "_ctx"),
    "smatch_ref": lambda options: Smatch(options, "_ref"),
    "perplexity": lambda options: Perplexity(options, given_context=False),
    "coherence": lambda options: Perplexity(options, given_context=True),
    "nsp": Nsp,
    "nsp_margin": NspMargin,
    "style": StyleStrength,
    "ctxsimfit": CtxSimFit,
    "meaning": Meaning,
    "fit": Fit,
    "fluency": Fluency,
    "ctxquality": CtxQuality,
    "rubric": Rubric,
}

_OF_THE_PAPER = ("rouge", "meteor", "wer", "bertscore", "sbert", "smatch")
_LEXICAL = ("rouge", "rouge1", "rouge2", "meteor", "wer", "bleu", "chrf")

FAMILIES = {
    f"{family}{form}": tuple(f"{name}{form}" for name in members)
    for form in ("", "_ctx")
    for family, members in (("lexical", _OF_THE_PAPER[:3]), ("semantic", _OF_THE_PAPER[3:]))
}
"""As the paper groups its metrics to set them against people."""

SETS: dict[str, tuple[str, ...]] = {
    "default": ("bertscore", "nsp", "ctxsimfit", "ctxquality"),
    "paper": (
        *_OF_THE_PAPER,
        *("perplexity", "style"),
        *(f"{name}_ctx" for name in _OF_THE_PAPER),
        *("coherence", "nsp", "ctxsimfit"),
    ),
    "lexical": tuple(name for name in METRICS if name.partition("_")[0] in _LEXICAL),
    "references": tuple(name for name in METRICS if name.endswith("_ref")),
    "all": tuple(name for name in METRICS if name != "rubric"),
}


def members_of(name: str, options: ScoreOptions) -> tuple[str, ...]:
    """The metrics of a set, or the one so named. `rubric` joins a set only once it has a model."""
    has_rubric = name in ("default", "all") and options.rubric_model
    return (*SETS[name], "rubric") if has_rubric else SETS.get(name, (name,))
