import json
import sys
from dataclasses import dataclass

import pytest
from hypothesis import settings
from mock_server import mock_server

from ctxrewrite import unload_models
from ctxrewrite.cli.app import main
from ctxrewrite.models import downloads
from ctxrewrite.models.hub import locate
from ctxrewrite.progress import ignore_progress

settings.register_profile("seeded", derandomize=True, max_examples=60, deadline=None, database=None)
settings.load_profile("seeded")


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport(item):
    report = yield
    if report.skipped and item.get_closest_marker("tier2"):
        report.outcome = "failed"
        report.longrepr = f"a second-tier test may not be skipped: {report.longrepr}"
    return report


@dataclass
class Finished:
    status: int
    out: str
    err: str

    @property
    def rows(self):
        return [json.loads(line) for line in self.out.splitlines()]


@pytest.fixture
def run(monkeypatch, capfd, tmp_path):
    """Run the command in an empty folder, in this process so that models stay loaded."""
    monkeypatch.chdir(tmp_path)
    # Or what a test reads on standard error would depend on which models this machine has.
    monkeypatch.setattr(downloads.log, "disabled", True)

    def run(*arguments):
        monkeypatch.setattr(sys, "argv", ["ctxrewrite", *map(str, arguments)])
        with pytest.raises(SystemExit) as ending:
            main()
        return Finished(ending.value.code or 0, *capfd.readouterr())

    return run


@pytest.fixture(autouse=True)
def own_environment(monkeypatch, tmp_path):
    """No test may use a developer's server, key or cache."""
    for name in ("OPENAI_BASE_URL", "OPENAI_API_KEY", "CTXREWRITE_TOKEN"):
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setenv("CTXREWRITE_CACHE", str(tmp_path / "cache"))


@pytest.fixture
def server():
    with mock_server() as running:
        yield running


@pytest.fixture
def jsonl(tmp_path):
    def write(rows, name="rows.jsonl"):
        (tmp_path / name).write_text("".join(json.dumps(row) + "\n" for row in rows))
        return tmp_path / name

    return write


@pytest.fixture(scope="session")
def folder_of():
    """A Hub model's folder, so that an oracle reads the very files that we read."""
    return lambda name: str(locate(name, ignore_progress).folder)


@pytest.fixture
def empty_pool():
    unload_models()
    yield
    unload_models()
