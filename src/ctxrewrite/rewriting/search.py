"""Get a rewrite for each text: the first reply, or the first of several that passes the checks."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from ctxrewrite.errors import RowError
from ctxrewrite.llm.generator import Prompt, Reply
from ctxrewrite.metrics.cache import ChunkCache
from ctxrewrite.metrics.metric import source_of
from ctxrewrite.metrics.options import ScoreOptions
from ctxrewrite.models.context import JoinedContext, join_context
from ctxrewrite.records import Example, Status, digest
from ctxrewrite.rewriting.exact_checks import term_faults
from ctxrewrite.rewriting.routing import Route
from ctxrewrite.rewriting.screening import Screen, ScreenResult
from ctxrewrite.rewriting.verification import Verdict, Verifier
from ctxrewrite.text.numbers import lost_figures
from ctxrewrite.text.protected import lost_verbatim, with_mentions_restored

_RETRY_TEMPERATURE = 0.8
# Sampling often repeats itself, so each further alternative is given several tries.
_TRIES_FOR_AN_ALTERNATIVE = 3
_TRIES_IN_DOUBT = 3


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
class SearchState:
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


def initial_state(example: Example, route: Route) -> SearchState:
    def fits(context: str) -> bool:
        return len(context) <= route.template.context_characters and route.generator.fits(
            route.template.prompt(source_of(example), context, example.kind)
        )

    context = join_context(example.context, fits, example.kind.separator)
    if context is None:
        raise RowError("'source' is too long for the model; split it, or lower --shots")
    return SearchState(example, route, context)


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

    def screen(
        self, examples: Sequence[Example], memo: ChunkCache
    ) -> Sequence[ScreenResult | None]:
        if self.is_checked and examples:
            return Screen(self.options).check(examples, memo)
        return [None] * len(examples)

    def run(self, states: Sequence[SearchState], memo: ChunkCache) -> None:
        """Fill in each state's `tried`. Only those that need more go on to the next round."""
        while states:
            for model in dict.fromkeys(state.route.generator.name for state in states):
                self._try([state for state in states if state.route.generator.name == model])
            self._judge([state for state in states if state.tried[-1].status is Status.OK], memo)
            states = list(filter(self._needs_more, states))

    def _needs_more(self, state: SearchState) -> bool:
        """The server's own verdict is final: it has retried already, or it will filter again."""
        if state.tried[-1].reply.status in (Status.FILTERED, Status.FAILED):
            return False
        best, found = state.ranked[0].verdict, len(state.passing)
        if best and best.is_doubtful and len(state.tried) < min(_TRIES_IN_DOUBT, self.candidates):
            return True
        further = _TRIES_FOR_AN_ALTERNATIVE * (self.alternatives - 1) if found else 0
        return found < self.alternatives and len(state.tried) < self.candidates + further

    def _try(self, states: Sequence[SearchState]) -> None:
        replies = states[0].route.generator.generate(list(map(self._prompt, states)))
        for state, reply in zip(states, replies, strict=True):
            source = source_of(state.example)
            rewrite, status = state.route.template.read(reply, source)
            if rewrite and self.is_checked:
                rewrite = with_mentions_restored(source, rewrite)
            flags = ("context-unused",) if self._is_last_resort(state) else state.context.flags
            state.tried.append(Candidate(reply, rewrite, status, flags=flags))

    def _judge(self, states: Sequence[SearchState], memo: ChunkCache) -> None:
        examples = [replace(state.example, rewrite=state.tried[-1].rewrite) for state in states]
        if self.is_checked and states:
            confidences = [state.route.confidence_in(state.tried[-1].reply) for state in states]
            verdicts = Verifier(self.options).judge(examples, confidences, memo)
        else:  # What the user asked to keep counts even so.
            verdicts = [Verdict(0, term_faults(example)) for example in examples]
        for state, verdict in zip(states, verdicts, strict=True):
            state.tried[-1] = replace(state.tried[-1], verdict=verdict)

    def _is_last_resort(self, state: SearchState) -> bool:
        """Only when a try and a retry with the context have failed is the last made without."""
        is_last = len(state.tried) == self.candidates - 1 >= 2
        return is_last and bool(state.context.text) and not state.passing

    def _prompt(self, state: SearchState) -> Prompt:
        example, route, attempt = state.example, state.route, len(state.tried)
        is_blind = self._is_last_resort(state)
        shown = source_of(example), "" if is_blind else state.context.text, example.kind
        prompt = route.template.prompt(*shown, _to_keep(state))
        if not route.generator.fits(prompt):
            prompt = route.template.prompt(*shown)
        temperature = _RETRY_TEMPERATURE if attempt and not is_blind else self.temperature
        seed = int.from_bytes(digest(self.seed, attempt, prompt.request)) >> 1
        return replace(prompt, temperature=temperature, seed=seed) if temperature else prompt


def _to_keep(state: SearchState) -> tuple[str, ...]:
    """The terms that were asked for, and whatever earlier tries have lost."""
    source = source_of(state.example)
    rewrites = [candidate.rewrite for candidate in state.tried if candidate.rewrite]
    lost = [name for each in state.tried if each.verdict for name in each.verdict.lost_names]
    finders = (lost_verbatim, lost_figures)
    lost += [item for rewrite in rewrites for find in finders for item in find(source, rewrite)]
    return tuple(dict.fromkeys([*(term for term in state.example.keep if term in source), *lost]))
