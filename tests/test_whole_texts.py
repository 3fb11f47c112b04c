import json
import re
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st
from mock_server import fails, says, source_in
from samples import column

from ctxrewrite import CtxRewriteError, Endpoint, Rewriter, rewrite_conversation, rewrite_document
from ctxrewrite.text.changes import changes
from ctxrewrite.text.passages import passages

# Only the word `old` in prose may change; `OLD` marks where it must stay.
LETTER = """\
---
title: An OLD title
---

# The OLD heading

Dear old friend,
The old house is sold. See [the old listing](https://a.example/OLD.html) and
run `OLD. Again` to check. **It was old. It was cold.** Was the roof old?

- One old item.
- [x] Another old item.
  1. A nested old item.

> An OLD quotation that is long enough to be wrapped over
> two OLD lines.

```
OLD code. More OLD code.
```

    OLD indented code

| OLD | table |
|---|---|
"""


@pytest.fixture
def rewriter(server):
    def renew(body):
        return says(re.sub(r"(?<![/`])\bold\b", "new", source_in(body), flags=re.IGNORECASE))

    server.answer = renew
    return Rewriter(Endpoint("model", server.url), candidates=1)


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_only_the_prose_changes(rewriter, newline):
    done = rewrite_document(rewriter, LETTER.replace("\n", newline), to="formal")
    assert done.ok
    assert done.text == LETTER.replace("old", "new").replace("snew", "sold").replace(
        "cnew", "cold"
    ).replace("\n", newline)


def test_each_sentence_has_the_three_before_it(rewriter):
    rows = rewrite_document(
        rewriter, "One is. Two is. Three is.\n\nFour is. Five is.", to="formal"
    ).rows
    assert (rows[0]["context"], rows[4]["context"]) == ([], ["Two is.", "Three is.", "Four is."])
    assert set(column(rows, "kind")) == {"document"}


@pytest.mark.parametrize("reply", ["See the page.", "- See [it](a.html).", "See [it](b.html)."])
def test_a_sentence_whose_markup_would_break_stays(rewriter, server, reply):
    server.answer = lambda _: says(reply)
    done = rewrite_document(rewriter, "Read [this](a.html).\n", to="formal")
    assert (done.text, done.ok) == ("Read [this](a.html).\n", False)


@given(st.text("ab .\n\r\t-#>*`[]()1\\\0", max_size=80), st.booleans())
def test_passages_are_in_order_and_never_overlap(text, markdown):
    found = passages(text, markdown=markdown)
    bounds = [bound for passage in found for bound in (passage.start, passage.end)]
    assert bounds == sorted(bounds)
    assert all(text[each.start : each.end] == each.written for each in found)


@given(st.text(), st.text())
def test_changes_spell_both_texts(before, after):
    found = changes(before, after)
    assert "".join(each.text for each in found if each.action != "added") == before
    assert "".join(each.text for each in found if each.action != "removed") == after


MESSAGES = [
    {"role": "system", "content": "The old rules."},
    {"role": "user", "content": "Is it old?"},
    {"role": "assistant", "content": [{"type": "text", "text": "Yes. It is old."}], "id": 7},
    {"role": "assistant", "content": None},
]


def test_one_speakers_turns_are_rewritten_in_context(rewriter):
    done = rewrite_conversation(rewriter, MESSAGES, speaker="Assistant", to="polite")
    assert json.dumps(done.messages) == json.dumps(MESSAGES).replace("is old.", "is new.")
    assert column(done.rows, "context") == [["Is it old?"]]
    with pytest.raises(CtxRewriteError, match="choose from assistant, system, user"):
        rewrite_conversation(rewriter, MESSAGES, speaker="agent", to="polite")


def test_the_command_takes_documents_and_conversations(rewriter, server, run):
    options = ("--to", "formal", "--model", "m", "--base-url", server.url, "--candidates", 1)
    Path("note.txt").write_bytes("    The café is old. It is shut.\n".encode("cp1252"))
    finished = run("rewrite", "note.txt", *options, "-o", "new.txt", "--diff")
    assert Path("new.txt").read_text(encoding="utf-8") == "    The café is new. It is shut.\n"
    assert finished.out == "The café is [-old-]{+new+}.\n"
    Path("chat.json").write_text(json.dumps({"messages": MESSAGES, "id": 1}))
    printed = json.loads(run("rewrite", "chat.json", "--speaker", "user", *options).out)
    assert (printed["id"], printed["messages"][1]["content"]) == (1, "Is it new?")


def test_a_long_document_resumes_after_the_server_fails(server, run):
    options = ("--to", "formal", "--model", "m", "--base-url", server.url, "--candidates", 1)
    command = ("rewrite", "long.txt", *options, "--no-cache", "-o", "new.txt")
    text = "".join(f"This is line {n}.\n" for n in range(70))
    Path("long.txt").write_text(text)
    shout = server.answer
    server.answer = lambda body: fails(401) if "line 66" in source_in(body) else shout(body)
    assert (run(*command).status, Path("new.txt").exists()) == (1, False)
    server.answer, server.requests = shout, []
    assert run(*command).status == 0
    assert (Path("new.txt").read_text(), len(server.requests)) == (text.upper(), 70 - 64)
    assert sorted(path.name for path in Path().iterdir()) == ["long.txt", "new.txt"]
