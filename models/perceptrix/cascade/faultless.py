"""What the learners `cpa` and `exact` share: from a table to chains that make no error on it."""

import numpy as np
from numpy.typing import NDArray

from perceptrix.cascade import coding, cpa
from perceptrix.cascade.chain import Bits, stage_log
from perceptrix.cascade.network import Integers
from perceptrix.cascade.outcome import LearningCurve, Outcome
from perceptrix.cascade.quantiser import Quantiser
from perceptrix.cascade.truth_table import MAX_EXACT_ROWS, lossless_quantiser
from perceptrix.errors import InputError
from perceptrix.progress import Progress
from perceptrix.validation import row_groups


class _Table:
    """The distinct rows, quantised."""

    def __init__(self, features: NDArray[np.float64], classes: Integers, input_bits: int | None) -> None:
        if (n_rows := row_groups(features).max() + 1) > MAX_EXACT_ROWS:
            raise InputError(
                f"the learners 'exact' and 'cpa' take up to {MAX_EXACT_ROWS:,} different rows, "
                f"and this table has {n_rows:,}; 'auto' takes any number"
            )
        self.quantiser: Quantiser = lossless_quantiser(features, classes, input_bits)
        inputs = self.quantiser(features)
        distinct = np.sort(np.unique(row_groups(inputs), return_index=True)[1])
        self.inputs, self.classes = inputs[distinct], classes[distinct]
        self.n_classes = int(classes.max()) + 1

    def questions(self, code: Integers) -> list[tuple[Integers, Bits]]:
        """For each chain, the rows that it must get right and the bit wanted of it."""
        return [(self.inputs[sides != 0], sides[sides != 0] > 0) for sides in code[self.classes].T]

    def outcome(self, chains: list[Integers], code: Integers, interrupted: bool = False) -> Outcome:
        stages = [stage_log(c, *question) for c, question in zip(chains, self.questions(code), strict=True)]
        errors = [float(stage.errors) for log in stages for stage in log]
        curve = LearningCurve("Neurons", "Rows wrong", [n + 1.0 for n in range(len(errors))], errors)
        network = coding.assemble(self.quantiser.bits, chains, code)
        return Outcome(network, self.quantiser, curve, stages, interrupted)


def learn_cpa(
    features: NDArray[np.float64],
    classes: Integers,
    seed: int,
    effort: int | None,
    input_bits: int | None,
    progress: Progress,
    weight_format: str = "real",
) -> Outcome:
    """The paper's algorithm, for each bit of the class number."""
    table = _Table(features, classes, input_bits)
    code = coding.binary_code(table.n_classes)
    steps = effort or cpa.DEFAULT_STEPS
    chains = [cpa.learn_chain(*q, seed, steps, weight_format, progress) for q in table.questions(code)]
    return table.outcome(chains, code)


learn_exact = learn_cpa
