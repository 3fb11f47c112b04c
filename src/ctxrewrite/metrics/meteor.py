"""METEOR (Banerjee and Lavie 2005), with the stages and parameters that NLTK uses."""

import logging
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import cache, lru_cache

from ctxrewrite.metrics.cache import ChunkCache
from ctxrewrite.metrics.options import ScoreOptions
from ctxrewrite.metrics.similarity import Pair, Similarity
from ctxrewrite.text.sentences import sentences
from ctxrewrite.text.wordnet import find_wordnet

log = logging.getLogger(__name__)

_ALPHA, _BETA, _GAMMA = 0.9, 3, 0.5
_WORDS_REMEMBERED = 50_000

_Unmatched = dict[int, str]


class Meteor(Similarity):
    name = "meteor"

    def __init__(self, options: ScoreOptions) -> None:
        self._wordnet = options.wordnet

    def settings(self) -> Mapping[str, object]:
        return {"tokens": "treebank", "wordnet": _aligner(self._wordnet).wordnet_version}

    def compare(self, pairs: Sequence[Pair], memo: ChunkCache) -> list[float]:
        aligner = _aligner(self._wordnet)
        texts = [text for pair in pairs for text in pair]
        split = memo.each_once(aligner, lambda new: list(map(aligner.tokens, new)), texts)
        return [
            _meteor(aligner.align(rewrite, target), len(rewrite), len(target))
            for rewrite, target in zip(split[::2], split[1::2], strict=True)
        ]


def _meteor(matches: Mapping[int, int], rewrite_length: int, target_length: int) -> float:
    if not matches:
        return 0.0
    f_mean = len(matches) / (_ALPHA * target_length + (1 - _ALPHA) * rewrite_length)
    chunks = sum(matches.get(ours - 1) != theirs - 1 for ours, theirs in matches.items())
    return f_mean * (1 - _GAMMA * (chunks / len(matches)) ** _BETA)


class _Aligner:
    def __init__(self, wordnet_folder: str | None) -> None:
        from nltk import NLTKWordTokenizer, PorterStemmer

        wordnet = find_wordnet(wordnet_folder)
        if wordnet is None:
            log.warning(
                "METEOR will not match synonyms, as WordNet was not found. To get it, run "
                "`python -m nltk.downloader wordnet` or install the wordnet-base package."
            )
        self.wordnet_version = wordnet.version if wordnet else "none"
        self._tokenize = NLTKWordTokenizer().tokenize
        self._stem = lru_cache(_WORDS_REMEMBERED)(PorterStemmer().stem)
        self._synonyms = lru_cache(_WORDS_REMEMBERED)(wordnet.synonyms if wordnet else _itself)

    def tokens(self, text: str) -> list[str]:
        return [token.lower() for part in sentences(text) for token in self._tokenize(part)]

    def align(self, rewrite: list[str], target: list[str]) -> dict[int, int]:
        """Match equal words, then equal stems, then stems that are synonyms."""
        ours, theirs = dict(enumerate(rewrite)), dict(enumerate(target))
        matches = _take_matches(ours, theirs, _itself)
        ours, theirs = ({at: self._stem(w) for at, w in left.items()} for left in (ours, theirs))
        matches |= _take_matches(ours, theirs, _itself)
        return matches | _take_matches(ours, theirs, self._synonyms)


_aligner = cache(_Aligner)


def _itself(word: str) -> set[str]:
    return {word}


def _take_matches(
    ours: _Unmatched, theirs: _Unmatched, equivalents: Callable[[str], Iterable[str]]
) -> dict[int, int]:
    """From the end, give each word the last free equivalent; both leave the unmatched."""
    places = defaultdict(list)
    for place, word in theirs.items():
        places[word].append(place)
    matches = {}
    for place, word in reversed(list(ours.items())):
        if free := [places[other] for other in equivalents(word) if places.get(other)]:
            matches[place] = max(free, key=lambda each: each[-1]).pop()
            del ours[place], theirs[matches[place]]
    return matches
