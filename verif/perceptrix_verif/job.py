"""A scenario on its way to a simulator, and what comes back."""

from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from typing import Any

from perceptrix_verif.bench import Bench
from perceptrix_verif.design import Design
from perceptrix_verif.scoreboard import describe_time

Scenario = Callable[..., Awaitable[Any]]
"""An `async def` that takes a `Bench`, and any further arguments that `simulate` was given."""


@dataclass(frozen=True)
class Job:
    design: Design
    scenario: Scenario
    arguments: tuple
    seed: int

    async def play(self, bench: Bench) -> Any:
        try:
            return await bench.play(self.scenario, self.arguments)
        except Exception as error:
            error.add_note(f"{self.design.top} stopped {describe_time(bench.cycle)}, with seed {self.seed}")
            raise
