"""The options of `train` and `build`, and the estimator that they describe."""

from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any, Literal

import typer
from typer import Option

from perceptrix.errors import InputError

TableArgument = Annotated[
    Path, typer.Argument(metavar="TABLE", help="A CSV file or the like, one sample a row.")
]

_OWN_OPTIONS = {
    "cascade": ("learner", "effort", "input_bits", "weight_format", "cluster"),
    "mlp": ("regression", "hidden", "epochs", "learning_rate", "decay", "activation", "loss"),
}


@dataclass(frozen=True)
class TrainOptions:
    model: Annotated[
        Literal["cascade", "mlp"] | None, Option(help="The network. Default: cascade, or mlp for regression.")
    ] = None
    target: Annotated[
        str | None,
        Option(metavar="COLUMN", help="What to learn: a name, or a number from 1. Default: the last."),
    ] = None
    ignore: Annotated[list[str] | None, Option(metavar="COLUMN", help="Leave a column out. Repeatable.")] = (
        None
    )
    keep: Annotated[
        list[str] | None,
        Option(metavar="COLUMN", help="Keep a constant or identifier column. Repeatable."),
    ] = None
    header: Annotated[
        bool | None, Option("--header/--no-header", help="Whether the first row is names. Default: detected.")
    ] = None
    regression: Annotated[
        bool, Option("--regression", help="MLP: the target is a quantity, not a class.")
    ] = False
    learner: Annotated[
        Literal["auto", "exact", "cpa"] | None,
        Option(help="Cascade: auto (default) generalises; exact and the paper's cpa get every row right."),
    ] = None
    effort: Annotated[
        int | None, Option(min=1, metavar="STEPS", help="Cascade: how long each search goes on.")
    ] = None
    input_bits: Annotated[
        int | None, Option(metavar="N", help="Cascade: the width of each input. Default: chosen.")
    ] = None
    weight_format: Annotated[
        Literal["real", "int16", "q4.12"] | None, Option(help="Cascade: the weights that cpa learns in.")
    ] = None
    cluster: Annotated[
        str | None, Option(metavar="ADDRESS", help="Cascade: search on the Dask cluster at this address.")
    ] = None
    hidden: Annotated[
        str | None,
        Option(metavar="N[,N]", help="MLP: neurons in each hidden layer; 0 for none. Default: 16."),
    ] = None
    epochs: Annotated[
        int | None, Option(min=1, metavar="N", help="MLP: passes over the table. Default: by validation.")
    ] = None
    learning_rate: Annotated[float | None, Option(metavar="X", help="MLP. Default: by validation.")] = None
    decay: Annotated[
        float | None, Option(metavar="X", help="MLP: how fast the rate falls (Eq. 9's alpha). Default: 0.")
    ] = None
    activation: Annotated[
        Literal["sigmoid", "tanh", "relu", "paper"] | None, Option(help="MLP. Default: sigmoid.")
    ] = None
    loss: Annotated[
        Literal["cross-entropy", "squared-error"] | None,
        Option(help="MLP classifier. Default: cross-entropy."),
    ] = None
    held_out: Annotated[
        bool,
        Option("--held-out/--no-held-out", help="Measure held-out accuracy, by further fits."),
    ] = True
    seed: Annotated[
        int, Option(min=0, max=2**32 - 1, metavar="N", help="The same seed gives the same model.")
    ] = 0

    @property
    def kind(self) -> str:
        return self.model or ("mlp" if self.regression else "cascade")

    def check(self) -> None:
        """Refuse what the chosen network would ignore."""
        other = "mlp" if self.kind == "cascade" else "cascade"
        for name in _OWN_OPTIONS[other]:
            if getattr(self, name) is not None and getattr(self, name) is not False:
                raise InputError(f"--{name.replace('_', '-')} applies only to --model {other}")
        if self.regression and self.loss == "cross-entropy":
            raise InputError("--loss cross-entropy applies only to classes, not to --regression")
        if self.weight_format and self.learner != "cpa":
            raise InputError("--weight-format applies only to --learner cpa")
        if self.learning_rate is not None and not 1e-30 < self.learning_rate < 1e30:
            raise InputError(f"--learning-rate must be a number above 0, not {self.learning_rate}")
        self._hidden_sizes()

    def estimator(self) -> Any:
        import perceptrix

        parameters: dict[str, Any]
        if self.kind == "cascade":
            make = perceptrix.CascadeClassifier
            parameters = {
                "learner": self.learner,
                "effort": self.effort,
                "input_bits": self.input_bits,
                "weight_format": self.weight_format,
            }
        else:
            make = perceptrix.OnlineMLPRegressor if self.regression else perceptrix.OnlineMLPClassifier
            parameters = {
                "hidden_layer_sizes": self._hidden_sizes(),
                "max_iter": self.epochs,
                "learning_rate": self.learning_rate,
                "decay": self.decay,
                "activation": self.activation,
                "loss": self.loss.replace("-", "_") if self.loss and not self.regression else None,
            }
        given = {name: value for name, value in parameters.items() if value is not None}
        return make(**given, random_state=self.seed)

    def _hidden_sizes(self) -> tuple[int, ...] | None:
        if self.hidden is None:
            return None
        if self.hidden.strip() in ("", "0"):
            return ()
        sizes = [size.strip() for size in self.hidden.split(",")]
        if not all(size.isdecimal() and len(size) < 10 and int(size) > 0 for size in sizes):
            raise InputError(f"--hidden takes sizes such as 16 or 16,8, or 0 for none; not {self.hidden!r}")
        return tuple(map(int, sizes))
