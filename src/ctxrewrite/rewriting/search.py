"""Get a rewrite for each case: the first reply, or the first of several that passes the checks."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from ctxrewrite.errors import RowError
from ctxrewrite.llm.generator import Prompt, Reply
from ctxrewrite.metrics.memo import Memo
from ctxrewrite.metrics.metric import source_of
from ctxrewrite.metrics.options import ScoreOptions
from ctxrewrite.models.context import JoinedContext, join_context
from ctxrewrite.records import Example, Status, digest
from ctxrewrite.rewriting.routing import Route
from ctxrewrite.rewriting.screening import Screen, Settled
from ctxrewrite.rewriting.verification import Verdict, Verifier
from ctxrewrite.text.numbers import lost_figures
from ctxrewrite.text.protected import lost_names, lost_verbatim, with_mentions_restored

_RETRY_TEMPERATURE = 0.8
# Sampling often repeats itself, so each further alternative is given several tries.
_TRIES_FOR_AN_ALTERNATIVE = 3


@dataclass(frozen=True, slots=True)
class Candidate:
    reply: Reply
    rewrite: str | None
    status: Status
    verdict: Verdict | None = None
    flags: tuple[str, ...] = ()

    @property
    def passes(self) -> bool:
        return self.verdict is not None and not self.verdict.reasons


@dataclass
class Case:
    """One text, and what has been tried for it."""

    example: Example
    """With the context that the prompt and the checks may see: its own, none, or a decoy."""
    route: Route
    context: JoinedContext
    """As much of it as the prompt has room for."""
    tried: list[Candidate] = field(default_factory=list)

    @property
    def ranked(self) -> list[Candidate]:
        """Best first."""

        def rank(candidate: Candidate) -> tuple[bool, float]:
            return candidate.passes, candidate.verdict.quality if candidate.verdict else -1

        return sorted(self.tried, key=rank, reverse=True)

    @property
    def passing(self) -> list[str]:
        """The different rewrites that pass, best first."""
        return list(dict.fromkeys(str(each.rewrite) for each in self.ranked if each.passes))


def case_of(example: Example, route: Route) -> Case:
    def fits(context: str) -> bool:
        return len(context) <= route.template.context_characters and route.generator.fits(
            route.template.prompt(source_of(example), context, example.kind)
        )

    context = join_context(example.context, fits, example.kind.separator)
    if context is None:
        raise RowError("'source' is too long for the model; split it, or lower --shots")
    return Case(example, route, context)


@dataclass(frozen=True)
class Search:
    options: ScoreOptions
    candidates: int
    alternatives: int
    temperature: float
    seed: int

    @property
    def is_checked(self) -> bool:
        return self.candidates > 1

    def screen(self, examples: Sequence[Example], memo: Memo) -> Sequence[Settled | None]:
        if self.is_checked and examples:
            return Screen(self.options).settle(examples, memo)
        return [None] * len(examples)

    def run(self, cases: Sequence[Case], memo: Memo) -> None:
        """Fill in each case's `tried`. Only those that need more go on to the next round."""
        while cases:
            for model in dict.fromkeys(case.route.generator.name for case in cases):
                self._try([case for case in cases if case.route.generator.name == model])
            self._judge([case for case in cases if case.tried[-1].status is Status.OK], memo)
            cases = list(filter(self._needs_more, cases))

    def _needs_more(self, case: Case) -> bool:
        """The server's own verdict is final: it has retried already, or it will filter again."""
        if case.tried[-1].reply.status in (Status.FILTERED, Status.FAILED):
            return False
        found = len(case.passing)
        further = _TRIES_FOR_AN_ALTERNATIVE * (self.alternatives - 1) if found else 0
        return found < self.alternatives and len(case.tried) < self.candidates + further

    def _try(self, cases: Sequence[Case]) -> None:
        replies = cases[0].route.generator.generate(list(map(self._prompt, cases)))
        for case, reply in zip(cases, replies, strict=True):
            source = source_of(case.example)
            rewrite, status = case.route.template.read(reply, source)
            if rewrite and self.is_checked:
                rewrite = with_mentions_restored(source, rewrite)
            flags = ("context-unused",) if self._is_last_resort(case) else case.context.flags
            case.tried.append(Candidate(reply, rewrite, status, flags=flags))

    def _judge(self, cases: Sequence[Case], memo: Memo) -> None:
        if self.is_checked and cases:
            examples = [replace(case.example, rewrite=case.tried[-1].rewrite) for case in cases]
            verdicts = Verifier(self.options).judge(examples, memo)
            for case, verdict in zip(cases, verdicts, strict=True):
                case.tried[-1] = replace(case.tried[-1], verdict=verdict)

    def _is_last_resort(self, case: Case) -> bool:
        """Only when a try and a retry with the context have failed is the last made without."""
        is_last = len(case.tried) == self.candidates - 1 >= 2
        return is_last and bool(case.context.text) and not case.passing

    def _prompt(self, case: Case) -> Prompt:
        example, route, attempt = case.example, case.route, len(case.tried)
        is_blind = self._is_last_resort(case)
        shown = source_of(example), "" if is_blind else case.context.text, example.kind
        prompt = route.template.prompt(*shown, _to_keep(case))
        if not route.generator.fits(prompt):
            prompt = route.template.prompt(*shown)
        temperature = _RETRY_TEMPERATURE if attempt and not is_blind else self.temperature
        seed = int.from_bytes(digest(self.seed, attempt, prompt.request)) >> 1
        return replace(prompt, temperature=temperature, seed=seed) if temperature else prompt


def _to_keep(case: Case) -> tuple[str, ...]:
    """The terms that were asked for, and whatever earlier tries have lost."""
    source = source_of(case.example)
    rewrites = [candidate.rewrite for candidate in case.tried if candidate.rewrite]
    finders = (lost_names, lost_verbatim, lost_figures)
    lost = [item for rewrite in rewrites for find in finders for item in find(source, rewrite)]
    return tuple(dict.fromkeys([*(term for term in case.example.keep if term in source), *lost]))
