import json
from typing import NamedTuple

import pytest

from perceptrix_cli.main import main


class Outcome(NamedTuple):
    status: int
    out: str
    err: str

    @property
    def json(self):
        return json.loads(self.out)


@pytest.fixture
def perceptrix(capsys, tmp_path, monkeypatch):
    """Runs a command in a scratch folder, and checks its exit status."""
    monkeypatch.chdir(tmp_path)

    def run(*arguments, status=0):
        outcome = Outcome(main(arguments), *capsys.readouterr())
        assert outcome.status == status, outcome.out + outcome.err
        return outcome

    return run
