"""A back end whose rewrite is a function of the source, for tests of what stands around a model."""

import re

from ctxrewrite import Rewriter
from ctxrewrite.llm.generator import Reply


class Scripted:
    name = signature = "scripted"
    is_chat = False

    def __init__(self, answer):
        self.answer = answer

    def fits(self, prompt):
        return True

    def generate(self, prompts):
        sources = (re.search(r"(?ms)^Message: (.*)\nSame message", p.request)[1] for p in prompts)
        return [Reply(self.answer(source)) for source in sources]


def rewriter_that(answer, **settings):
    return Rewriter(Scripted(answer), tuned=True, **{"candidates": 1} | settings)


def renew(text):
    """In these tests `old` is in prose, and `OLD` marks what must stay."""
    return re.sub(r"\bold\b", "new", text)


def renew_all(text):
    return re.sub(r"(?i)\bold\b", "new", text)


RENEWING, COPYING = rewriter_that(renew_all), rewriter_that(str)
