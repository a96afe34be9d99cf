"""How the MLP core's training speed grows with its lanes, and the largest core that routes on an ECP5-85."""

import typer

from perceptrix.errors import ToolError
from perceptrix.mlp.settings import weight_count
from perceptrix_cli.synthesis.flow import synthesise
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

# The device has 156 multipliers. A lane takes four, and the activation unit three.
MOST_LANES = (156 - 3) // 4
LARGEST_NETWORK = (400, 4 * MOST_LANES, 10)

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
def largest() -> None:
    """Place and route, with one seed, as many lanes as there are multipliers for."""
    design = core_design(LARGEST_NETWORK, lanes=MOST_LANES)
    routed = synthesise(design)
    if not routed.fmax_mhz:
        raise ToolError(f"{MOST_LANES} lanes do not route: {dict(routed.usage)}")
    clocks = clocks_per_sample(LARGEST_NETWORK, design).training
    print(
        f"{MOST_LANES} lanes: {routed.luts:,} LUTs, {routed.flip_flops:,} flip-flops, {routed.multipliers} "
        f"multipliers, {routed.block_rams} block RAMs, {routed.fmax_mhz} MHz\n"
        f"{'-'.join(map(str, LARGEST_NETWORK))}: {clocks:,} clocks a training sample, "
        f"{weight_count(LARGEST_NETWORK) * routed.fmax_mhz / clocks:,.0f} million weight updates a second"
    )


if __name__ == "__main__":
    app()
