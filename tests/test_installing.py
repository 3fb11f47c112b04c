"""The package as users get it: installed outside the checkout."""

import os
import subprocess
import sys
from pathlib import Path

import pytest
from samples import ROWS

from ctxrewrite.models.adapters import ADAPTER_WEIGHTS

ROOT = Path(__file__).parents[1]


@pytest.mark.parametrize(
    ("module", "arguments", "extra"),
    [
        ("fastapi", "serve", "serve"),
        ("fastapi", "study serve s.db", "serve"),
        ("ray", "score rows.jsonl --metrics=wer --ray=local", "ray"),
        ("amrlib", "score rows.jsonl --metrics=smatch --amr-model=.", "amr"),
    ],
)
def test_a_missing_extra_names_its_install_command(
    module, arguments, extra, run, jsonl, monkeypatch
):
    for name in [
        name
        for name in sys.modules
        if name.startswith((f"{module}.", "ctxrewrite.web.", "ctxrewrite.jobs.cluster"))
    ]:
        monkeypatch.delitem(sys.modules, name)
    monkeypatch.setitem(sys.modules, module, None)
    jsonl(ROWS[:1])
    for name in ("config.json", "model.safetensors"):
        Path(name).write_text("{}")
    assert f"pip install 'ctxrewrite[{extra}]'" in run(*arguments.split()).err


@pytest.mark.tier2
@pytest.mark.parametrize("origin", ["wheel", "git"])
def test_an_installed_copy_fetches_ahead_and_then_works_offline(origin, tmp_path):
    site = tmp_path / "site"

    def python(*arguments, **environment):
        command = [sys.executable, *map(str, arguments)]
        environment = os.environ | {"PYTHONPATH": str(site)} | environment
        return subprocess.check_output(command, cwd=tmp_path, env=environment, text=True)

    wanted = f"git+{ROOT.as_uri()}"
    if origin == "wheel":
        python("-m", "pip", "wheel", "--no-deps", ROOT)
        (wanted,) = tmp_path.glob("*.whl")
    python("-m", "pip", "install", "--no-deps", "--target", site, wanted)
    tracked = subprocess.check_output(["git", "ls-files"], cwd=ROOT / "src", text=True).split()
    weights = [f"ctxrewrite/weights/{each}/{ADAPTER_WEIGHTS}" for each in ("judge", "rewriter")]
    assert [name for name in (*tracked, *weights) if not (site / name).is_file()] == []

    examined = python("-m", "ctxrewrite", "doctor", "--to=formal", "--fetch")
    assert examined.count("on disk") == 2
    script = """
import ctxrewrite as c
given = {"context": "Can you review it today?", "source": "nah cant, swamped"}
rows = c.Rewriter().rewrite([given], to="formal")
c.write_report(c.Scorer("meaning").score(rows), "report.html")
print(c.__file__, rows[0]["chosen_by"], bool(rows[0]["rewrite"]))
"""
    shown = python("-c", script, HF_HUB_OFFLINE="1")
    assert shown == f"{site / 'ctxrewrite/__init__.py'} ctxquality True\n"
    assert "ctxrewrite/contextual" in (tmp_path / "report.html").read_text()
