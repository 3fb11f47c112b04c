"""Every public name is in docs/api.md as it is called, and its docstring names its arguments."""

import inspect
import re
from enum import Enum
from pathlib import Path

import pytest

import ctxrewrite
from ctxrewrite.llm.generator import Generator, Message, Prompt, Reply
from ctxrewrite.progress import ignore_progress
from ctxrewrite.web.service import create_app

PAGE = Path(__file__).parents[1] / "docs" / "api.md"


def public_things():
    things = {name: getattr(ctxrewrite, name) for name in ctxrewrite.__all__}
    things |= {each.__name__: each for each in (create_app, Generator, Message, Prompt, Reply)}
    for name, thing in things.items():
        yield name, thing
        for member in vars(thing) if inspect.isclass(thing) else ():
            value = getattr(thing, member, None)
            is_code = inspect.isroutine(value) or isinstance(value, property)
            if is_code and not member.startswith("_") and value is not ignore_progress:
                yield f"{name}.{member}", value


THINGS = dict(public_things())


def is_called(thing):
    if inspect.isclass(thing):
        is_abstract = inspect.isabstract(thing) or thing is Generator
        return not (is_abstract or issubclass(thing, Exception | Enum))
    return callable(thing)


def arguments(thing):
    found = inspect.signature(thing).parameters.values() if is_called(thing) else ()
    return [each for each in found if each.name != "self"]


def as_on_the_page(name, thing):
    """With no types, and no default's value."""
    bare = [
        each.replace(annotation=each.empty, default=each.empty if each.default is each.empty else 0)
        for each in arguments(thing)
    ]
    return name + str(inspect.Signature(bare)).replace("=0", "=") * is_called(thing)


def test_the_page_has_every_name_and_signature():
    page = " ".join(PAGE.read_text().split())
    shown = [as_on_the_page(*each) for each in THINGS.items()]
    assert [each for each in shown if f"`{each}`" not in page] == []


@pytest.mark.parametrize("name", [name for name in THINGS if not isinstance(THINGS[name], str)])
def test_the_docstring_names_every_argument(name):
    """As an entry such as `name, other: text`, or in backticks if it has no list of them."""
    text = inspect.cleandoc(THINGS[name].__doc__ or "")
    assert text and not text.startswith(f"{name}(")  # The latter is what a dataclass makes up.
    has_list = re.search(r"^(Args|Attributes):", text, re.MULTILINE)
    entries = re.findall(r"^    ([\w, ]+):" if has_list else r"`(\w+)`", text, re.MULTILINE)
    named = {word for entry in entries for word in entry.split(", ")}
    assert {each.name for each in arguments(THINGS[name])} <= named
