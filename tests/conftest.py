import os
import subprocess
import sys

import pytest
from hypothesis import settings

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=60, database=None)
settings.load_profile("seeded")


@pytest.fixture
def fiolab(tmp_path):
    """Runs the real command in a scratch folder; checks its exit code and that it did not crash."""

    def run(*arguments, code=0, env=None, stdin=""):
        done = subprocess.run(
            [sys.executable, "-m", "fiolab", *map(str, arguments)],
            cwd=tmp_path,
            env={**os.environ, **(env or {})},
            input=stdin,
            capture_output=True,
            text=True,
            timeout=900,
            check=False,
        )
        assert "Traceback" not in done.stderr + done.stdout, done.stderr + done.stdout
        assert done.returncode == code, done.stderr + done.stdout
        return done

    return run
