"""Tell when a text is clearly not English, or clearly not in its source's language."""

import unicodedata
from functools import cache
from typing import TYPE_CHECKING

import regex

from ctxrewrite.text.protected import VERBATIM
from ctxrewrite.text.words import words

if TYPE_CHECKING:
    from py3langid.langid import LanguageIdentifier

_ENGLISH = "English"
_COMMON = {
    "en": _ENGLISH, "ar": "Arabic", "de": "German", "es": "Spanish", "fr": "French", "hi": "Hindi",
    "pt": "Portuguese", "ru": "Russian", "zh": "Chinese",
}  # fmt: skip
# The model knows more, but its creoles and dialects claim English slang. A language that is left
# out is taken for its nearest relative.
_NAMES = _COMMON | {
    "am": "Amharic", "bg": "Bulgarian", "bn": "Bengali", "ca": "Catalan", "cs": "Czech",
    "cy": "Welsh", "da": "Danish", "el": "Greek", "et": "Estonian", "fa": "Persian",
    "fi": "Finnish", "gu": "Gujarati", "he": "Hebrew", "hr": "Croatian", "hu": "Hungarian",
    "hy": "Armenian", "id": "Indonesian", "is": "Icelandic", "it": "Italian", "ja": "Japanese",
    "ka": "Georgian", "km": "Khmer", "kn": "Kannada", "ko": "Korean", "lo": "Lao",
    "lt": "Lithuanian", "lv": "Latvian", "ml": "Malayalam", "mr": "Marathi", "my": "Burmese",
    "nl": "Dutch", "no": "Norwegian", "pa": "Punjabi", "pl": "Polish", "ro": "Romanian",
    "si": "Sinhala", "sk": "Slovak", "sl": "Slovenian", "sq": "Albanian", "sr": "Serbian",
    "sv": "Swedish", "sw": "Swahili", "ta": "Tamil", "te": "Telugu", "th": "Thai", "tl": "Tagalog",
    "tr": "Turkish", "uk": "Ukrainian", "ur": "Urdu", "vi": "Vietnamese",
}  # fmt: skip
_PRIOR_OF_COMMON = 4  # The model has no prior, and a few words of Russian fit Bulgarian as well.
_CLEAR_ODDS = 10
_FEWEST_LATIN_WORDS = 3  # Fewer are as likely a name, a loan word or a typing slip.
_ENOUGH_CHARACTERS = 2000
_NON_LATIN = regex.compile(r"[^\P{L}\p{Latin}]")
_LONE_LETTER = regex.compile(r"(?<![\p{L}\p{M}])[^\P{L}\p{Latin}](?![\p{L}\p{M}])")  # As in ಠ_ಠ.


def foreign_language(text: str) -> str | None:
    """The English name of the text's language if that is clearly not English, else None.

    Links and code are ignored. One or two words in Latin letters are never clear.
    """
    prose = _prose(text)
    if not _is_enough(prose):
        return None
    weights = _weights(prose)
    language = _likeliest(weights)
    return language if _is_clearly(weights, language, rather_than=_ENGLISH) else None


def changes_language(source: str, rewrite: str) -> bool:
    """Whether the rewrite is clearly in another language than its source."""
    given, written = _prose(source), _prose(rewrite)
    if not given or not _is_enough(written):
        return False
    before, after = _weights(given), _weights(written)
    was, now = _likeliest(before), _likeliest(after)
    if now == _ENGLISH and not _is_enough(given):
        return False
    return _is_clearly(before, was, rather_than=now) and _is_clearly(after, now, rather_than=was)


def _is_enough(prose: str) -> bool:
    return bool(_NON_LATIN.search(prose)) or len(prose.split()) >= _FEWEST_LATIN_WORDS


def _likeliest(weights: dict[str, float]) -> str:
    return max(weights, key=weights.__getitem__)


def _is_clearly(weights: dict[str, float], language: str, rather_than: str) -> bool:
    return weights[language] > _CLEAR_ODDS * weights[rather_than]


def _weights(prose: str) -> dict[str, float]:
    """Each language's probability, up to a factor."""
    return {
        _NAMES[code]: probability * (_PRIOR_OF_COMMON if code in _COMMON else 1)
        for code, probability in _identifier().rank(f" {prose} ")
    }


def _prose(text: str) -> str:
    """The words in the text's main script, so that a quoted word does not outweigh the rest."""
    text = unicodedata.normalize("NFKC", text[:_ENOUGH_CHARACTERS])
    text = _LONE_LETTER.sub(" ", VERBATIM.sub(" ", text))
    spelled = [word for word in words(text) if not regex.search(r"\d", word)]
    is_latin = 2 * sum(not _NON_LATIN.search(word) for word in spelled) >= len(spelled)
    runs = regex.findall(r"[\p{L}\p{M}]+(?:['’]\p{L}+)*", text.lower())
    return " ".join(dict.fromkeys(run for run in runs if bool(_NON_LATIN.search(run)) != is_latin))


@cache
def _identifier() -> "LanguageIdentifier":
    from py3langid.langid import MODEL_FILE, LanguageIdentifier

    identifier = LanguageIdentifier.from_model_file(MODEL_FILE, norm_probs=True)
    identifier.set_languages(list(_NAMES))
    return identifier
