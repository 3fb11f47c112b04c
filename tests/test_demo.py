import subprocess
import sys
from pathlib import Path

import pytest


@pytest.mark.tier2
def test_the_demo_scores_both_conditions_of_every_example(empty_pool):
    demo = Path(__file__).parents[1] / "examples" / "demo.py"
    shown = subprocess.run([sys.executable, demo], capture_output=True, text=True, check=True)
    examples = demo.with_name("examples.jsonl").read_text().splitlines()
    assert shown.stdout.count("ctxquality ") == 2 * len(examples)
