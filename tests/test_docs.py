"""Run the manual's commands and Python examples, with a tiny chat model for the default one."""

import json
import re
import shlex
import shutil
from pathlib import Path

import pytest
import typer
from samples import ROWS, SMALL_CHAT_MODEL
from simulation import judgment, rewrites
from tiny_model import PAIRS, tiny_adapter

from ctxrewrite import Scorer, Study, defaults, import_judgments, write_table
from ctxrewrite.cli.app import app
from ctxrewrite.models import adapters
from ctxrewrite.models.pool import Models

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
every_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)


def blocks(page):
    return re.findall(r"```(sh|python)\n(.*?)```", page.read_text(), re.DOTALL)


def commands(block):
    lines = block.replace("\\\n", "").splitlines()
    return [
        shlex.split(line, comments=True)[1:] for line in lines if line.startswith("ctxrewrite ")
    ]


def write_the_users_files():
    shutil.copytree(ROOT / "examples", "examples")
    write_table(rewrites(3), "rewrites.jsonl")
    rated = [row | {"rating": n, "task": "formality"} for n, row in enumerate(rewrites(3))]
    for name in ("scores.jsonl", "rated.jsonl"):
        write_table(Scorer("rouge").score(rated), name)
    write_table(ROWS, "pairs.csv")
    write_table(PAIRS[:20], "edits.csv")
    for name in ("drafts.csv", "rows.csv"):
        write_table([{"source": "thx a lot", "target_style": "formal"}], name)
    for name in ("letter.md", "src.txt", "ctx.txt", "ref.txt", "ours.txt", "baseline.txt"):
        Path(name).write_text("thx a lot\n")
    Path("chat.json").write_text(json.dumps([{"role": "assistant", "content": "Go away."}]))
    Path("reply.eml").write_text("Subject: Hi\n\nGo away.\n")


@every_page
def test_commands_parse_and_links_lead_somewhere(page):
    for arguments in (
        each for kind, text in blocks(page) if kind == "sh" for each in commands(text)
    ):
        command = typer.main.get_command(app)
        while hasattr(command, "commands"):
            command = command.commands[arguments.pop(0)]
        command.make_context("ctxrewrite", arguments)
    for path, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text()):
        target = page.parent / path if path else page
        assert target.exists(), path
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text(), re.MULTILINE)
            assert anchor in [heading.lower().replace(" ", "-") for heading in headings]


@pytest.mark.tier2
@every_page
def test_the_examples_run(page, run, server, monkeypatch):
    text_generator = Models.text_generator
    monkeypatch.setattr(
        Models, "text_generator", lambda models, _: text_generator(models, SMALL_CHAT_MODEL)
    )
    monkeypatch.setattr(defaults, "CANDIDATES", 2)
    monkeypatch.setattr(defaults, "CHAT_SHOTS", 1)
    if page.name == "tuning.md":
        monkeypatch.setattr(adapters, "SHIPPED_REWRITER", tiny_adapter(Path("shipped")))
    write_the_users_files()
    for kind, text in blocks(page):
        text = re.sub(r"http://localhost:\d+/v1", server.url, text)
        if kind == "python":
            exec(compile(text, page.name, "exec"), {})
        for arguments in commands(text) if kind == "sh" else ():
            if arguments[:2] == ["study", "serve"]:
                with Study(arguments[2]) as study:
                    import_judgments(study, [judgment(n, "simulated", "a") for n in range(3)])
            elif not {"serve", "--ray"} & set(arguments):
                finished = run(*arguments)
                # The tiny model's rewrites often fail their checks.
                allowed = (0, 3) if arguments[0] in ("rewrite", "experiment") else (0,)
                assert finished.status in allowed, (arguments, finished.err)
