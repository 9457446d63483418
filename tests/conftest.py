import json
import subprocess
import sys

import pytest
from hypothesis import HealthCheck, settings

settings.register_profile(
    "seeded", derandomize=True, deadline=None, max_examples=40, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")


@pytest.fixture
def xor():
    """The four corners and their labels."""
    return [(1, 1), (1, -1), (-1, 1), (-1, -1)], [-1, 1, 1, -1]


@pytest.fixture
def run(tmp_path):
    """Runs the command in a scratch folder. The answer has `status`, `stdout`, `stderr` and `json()`."""

    def run(*arguments, stdin=None):
        command = [sys.executable, "-m", "exactkernel", *map(str, arguments)]
        done = subprocess.run(command, capture_output=True, encoding="utf-8", input=stdin, cwd=tmp_path)
        done.status, done.json = done.returncode, lambda: json.loads(done.stdout)
        return done

    return run
