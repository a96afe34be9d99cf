"""The public tables that accuracy is measured on, from the UCI repository. None is kept in this project."""

from pathlib import Path

from perceptrix.dataset import Dataset, read_dataset
from perceptrix.errors import InputError

# Each file's target column, where it is not the last.
CLASSIFICATION: dict[str, int | None] = {
    "breast-cancer-wisconsin.data": None,
    "glass.data": None,
    "hepatitis.data": 1,
    "ionosphere.csv": None,
    "iris.csv": None,
    "monks-1-plain.train": 1,
    "monks-1-plain.test": 1,
    "pima-indians-diabetes.csv": None,
    "sonar.csv": None,
    "soybean-small.data": None,
    "wine.data": 1,
    "winequality-red.csv": None,
}
REGRESSION = ("abalone.csv",)


def read_public(folder: Path, name: str) -> Dataset:
    if not (folder / name).is_file():
        raise InputError(f"{folder / name} is missing; give the folder of the public tables as DATA=DIR")
    return read_dataset(folder / name, CLASSIFICATION.get(name), regression=name in REGRESSION)
