"""How the MLP core's training speed grows with its lanes, and the largest core that routes on an ECP5-85."""

import typer

from perceptrix.mlp.settings import weight_count
from perceptrix.toolchain.synthesis import synthesise
from perceptrix_verif.mlp.driver import core_design
from perceptrix_verif.mlp.timing import clocks_per_sample

LANES = (1, 2, 4, 8, 16, 32)
SHAPES = {
    "the paper's": (35, 10, 10),
    "tall": (16, 32, 32, 32, 32, 4),
    "wide": (20, 300, 5),
    "prime": (101, 53, 29, 7),
    "large": (784, 98, 64, 10),
}

MOST_LANES = 42  # They take about three quarters of the device.
NODES = 1022  # Inputs and hidden neurons. More would double the node memories.

app = typer.Typer(add_completion=False)


@app.command()
def lanes() -> None:
    """Clocks per training sample. Each column is one core, which holds all the shapes in turn."""
    designs = [core_design(*SHAPES.values(), lanes=count) for count in LANES]
    print(f"| Network | {' | '.join(map(str, LANES))} |\n|---|{'---:|' * len(LANES)}")
    for name, sizes in SHAPES.items():
        clocks = [f"{clocks_per_sample(sizes, design).training:,}" for design in designs]
        print(f"| {'-'.join(map(str, sizes))} ({name}) | {' | '.join(clocks)} |", flush=True)


@app.command()
def largest(lanes: int = MOST_LANES) -> None:
    """Place and route, with one seed, a core with two hidden neurons in each lane, at a fixed rate."""
    sizes = (NODES - 2 * lanes, 2 * lanes, 1)
    design = core_design(sizes, lanes=lanes, MAX_SAMPLES_PER_ITERATION=0, FEWER_MULTIPLIERS=True)
    routed = synthesise(design)
    if not routed.fmax_mhz:
        raise SystemExit(f"{lanes} lanes do not route. See {routed.log}")
    print(
        f"{lanes} lanes: {routed.luts:,} LUTs, {routed.flip_flops:,} flip-flops, {routed.multipliers} "
        f"multipliers, {routed.block_rams} block RAMs, {routed.fmax_mhz} MHz",
        flush=True,
    )
    clocks = clocks_per_sample(sizes, design).training
    print(
        f"{'-'.join(map(str, sizes))}: {clocks:,} clocks a training sample, "
        f"{weight_count(sizes) * routed.fmax_mhz / clocks:,.0f} million weight updates a second"
    )


if __name__ == "__main__":
    app()
