"""Whether a rewrite still asks what its source asked."""

import re

from ctxrewrite.text.sentences import sentences

# People also end a doubtful or surprised statement with a question mark.
_INTERROGATIVE = re.compile(
    r"(?:^\W*|[,;:] |\b(?:and|but|so|ok|okay|hey|well) )"
    r"(?:(?:what|when|where|why|how|who)(?:['’]?s)?|which|wh?at|any\w*|you|u|"
    r"(?:am|is|are|r|was|were|do|does|did|have|has|can|could|will|would|should|shall|may)"
    r"(?:n?['’]?t)?)\b",
    re.IGNORECASE,
)
_ASKS_INDIRECTLY = re.compile(
    r"\?|\b(?:let (?:me|us) know|lmk|wonder(?:ing|ed)?|curious|(?:like|love|want) to (?:know|ask)|"
    r"please (?:tell|confirm|advise|explain|clarify)|(?:grateful|appreciate it) if)\b",
    re.IGNORECASE,
)


def drops_a_question(source: str, rewrite: str) -> bool:
    """The source ends in a plain question, and the rewrite asks nothing, even indirectly."""
    return (
        source.endswith("?")
        and bool(_INTERROGATIVE.search(sentences(source)[-1]))
        and not _ASKS_INDIRECTLY.search(rewrite)
    )
