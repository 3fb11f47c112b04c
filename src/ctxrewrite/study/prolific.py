"""How Prolific sends a participant to a study, and how they go back."""

import re
from collections.abc import Mapping
from urllib.parse import urlencode

PARAMETER = "PROLIFIC_PID={{%PROLIFIC_PID%}}"
"""For the study's address on Prolific, which fills in the placeholder."""
SUBMISSIONS = "https://app.prolific.com/submissions"


def participant_in(query: Mapping[str, str]) -> str | None:
    return next((query[name].strip() for name in query if name.upper() == "PROLIFIC_PID"), None)


def is_id(participant: str) -> bool:
    """Wider than Prolific's 24 hex digits, for pilots, yet no unfilled placeholder passes."""
    return bool(re.fullmatch(r"[\w-]{1,64}", participant))


def completion_url(code: str) -> str:
    return f"{SUBMISSIONS}/complete?{urlencode({'cc': code})}"
