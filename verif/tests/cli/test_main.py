import subprocess
import sys
from pathlib import Path

import pytest

from perceptrix.errors import ToolError
from perceptrix_cli import console
from perceptrix_cli.commands import train

TABLE = "x,y\n" + "".join(f"{row + 0.5},{'low' if row < 10 else 'high'}\n" for row in range(20))


@pytest.fixture(autouse=True)
def table(perceptrix):
    Path("t.csv").write_text(TABLE)


def test_help_loads_nothing_heavy():
    script = "import sys; from perceptrix_cli.main import main; main(['--help']); print(*sys.modules)"
    *text, modules = subprocess.check_output([sys.executable, "-c", script], text=True).splitlines()
    assert {"build", "train", "predict", "export", "verify"} <= {line.split()[0] for line in text if line}
    assert not {"numpy", "pydantic", "rich", "polars", "jinja2", "cocotb"} & {*modules.split()}


def test_export_loads_no_library_that_reads_tables_or_trains(perceptrix):
    perceptrix("train", "t.csv", "--model", "cascade", "-o", "m.json")
    script = "import sys, perceptrix_cli.main as cli; print(cli.main(sys.argv[1:]), *sys.modules)"
    said = subprocess.check_output([sys.executable, "-c", script, "export", "m.json", "-o", "ip"], text=True)
    status, *modules = said.splitlines()[-1].split()
    assert status == "0"
    assert not {"polars", "sklearn", "numba", "scipy"} & {*modules}


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("trian", "No such command"),
        ("train t.csv", "--output"),
        ("train absent.csv -o m.json", "absent.csv: No such file"),
        ("train . -o m.json", "Is a directory"),
        ("train t.csv -o t.csv", "did not write it"),
        ("train t.csv -o m.json --model tree", "'tree'"),
        ("train t.csv -o m.json --hidden 4", "--hidden applies only to --model mlp"),
        ("train t.csv -o m.json --decay 0", "--decay applies only to --model mlp"),
        ("train t.csv -o m.json --model cascade --regression", "only to --model forest or mlp"),
        ("train t.csv -o m.json --model mlp --learner cpa", "--learner applies only to --model cascade"),
        ("train t.csv -o m.json --model mlp --hidden 4x", "--hidden takes sizes"),
        ("train t.csv -o m.json --model mlp --learning-rate nan", "--learning-rate must be"),
        ("train t.csv -o m.json --regression --loss cross-entropy", "only to classes"),
        ("train t.csv -o m.json --weight-format int16", "only to --learner cpa"),
        ("train t.csv -o m.json --seed -1", "--seed"),
        ("build t.csv -o ip --learner cpa --lanes 4", "--lanes does not apply"),
        ("build t.csv -o ip --name signal", "reserved word"),
        ("build t.csv -o t.csv", "is a file, where a folder must go"),
        ("predict t.csv t.csv", "not a Perceptrix model file"),
    ],
)
def test_bad_input_gets_one_line_and_writes_nothing(perceptrix, arguments, message):
    outcome = perceptrix(*arguments.split(), status=2)
    assert outcome.out == ""
    assert len(outcome.err.splitlines()) == 1
    assert message in outcome.err
    assert {path.name: path.read_text() for path in Path().iterdir()} == {"t.csv": TABLE}


@pytest.mark.parametrize(
    ("trouble", "status", "message"),
    [(KeyboardInterrupt(), 130, "interrupted\n"), (ToolError("it broke"), 1, "error: it broke\n")],
)
def test_other_endings(perceptrix, monkeypatch, trouble, status, message):
    def fit(*_):
        raise trouble

    monkeypatch.setattr(train, "fit", fit)
    assert perceptrix("train", "t.csv", "-o", "m.json", status=status).err == message
    assert not Path("m.json").exists()


def test_a_missing_simulator_is_reported_before_training(perceptrix, monkeypatch):
    monkeypatch.setenv("PATH", "")
    monkeypatch.setattr(train, "fit", lambda *_: pytest.fail("it trained"))
    assert "install ghdl" in perceptrix("build", "t.csv", "-o", "ip", status=1).err


def test_train_tells_what_it_read_and_predict_spells_the_labels(perceptrix):
    told = perceptrix("train", "t.csv", "-o", "m.json", "--model", "cascade").out
    for fact in ("20 rows, 2 columns", "column 2 ('y')", "'high' (10)", "logistic regression", "recall"):
        assert fact in told
    Path("new.csv").write_text("2.5\n17\n")
    assert perceptrix("predict", "m.json", "new.csv").out == "low\nhigh\n"
    assert perceptrix("predict", "m.json", "new.csv", "--json").json == {"answers": ["low", "high"]}


def test_regression_takes_the_mlp_and_its_options(perceptrix):
    Path("r.csv").write_text("".join(f"{row / 10},{row / 5 + 1}\n" for row in range(40)))
    options = ("--regression", "--hidden", "3,2", "--activation", "tanh", "--no-held-out", "--json")
    results = perceptrix("train", "r.csv", "-o", "m.json", *options).json
    assert (results["neurons"], results["train_accuracy"], results["held_out_rmse"]) == (6, None, None)
    answers = [float(line) for line in perceptrix("predict", "m.json", "r.csv").out.splitlines()]
    assert answers == pytest.approx([row / 5 + 1 for row in range(40)], abs=0.5)
    assert answers == pytest.approx(perceptrix("predict", "m.json", "r.csv", "--json").json["answers"])


def test_the_same_seed_gives_the_same_file(perceptrix):
    for name, seed in (("a", 1), ("b", 1), ("c", 2)):
        perceptrix("train", "t.csv", "-o", name, "--model", "mlp", "--seed", seed, "--no-held-out")
    assert Path("a").read_text() == Path("b").read_text() != Path("c").read_text()


def test_users_text_steers_neither_rich_nor_the_terminal(capsys, monkeypatch):
    console.show("[bold]\x1b[2J")
    assert capsys.readouterr().out == "[bold]\\x1b[2J\n"
    monkeypatch.setattr(sys.stderr, "isatty", lambda: True)
    with console.progress_bars() as progress:
        progress("first", 1, None)
        progress("[/red] second", 1, 2)
    assert "[/red] second" in capsys.readouterr().err


def test_a_locale_without_a_labels_letters(perceptrix):
    Path("t.csv").write_text(TABLE.replace("low", "größe"), encoding="utf-8")
    sys.stdout.reconfigure(encoding="ascii", errors="strict")
    assert r"gr\xf6\xdfe" in perceptrix("train", "t.csv", "-o", "m.json", "--no-held-out").out
