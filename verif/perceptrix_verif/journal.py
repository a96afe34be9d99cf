"""A record of what each test simulated and covered, kept when PERCEPTRIX_JOURNAL names a file."""

import json
import os
from pathlib import Path

VARIABLE = "PERCEPTRIX_JOURNAL"


def record(kind: str, **facts: object) -> None:
    if path := os.environ.get(VARIABLE):
        test = os.environ.get("PYTEST_CURRENT_TEST", "").rpartition(" (")[0]
        with Path(path).open("a") as journal:
            journal.write(json.dumps({"kind": kind, "test": test, **facts}) + "\n")


def read(path: Path) -> list[dict]:
    return [json.loads(line) for line in path.read_text().splitlines()] if path.exists() else []
