"""A forest in the model file, in C and in the report, and its estimated area."""

import json
import subprocess
from dataclasses import replace

import numpy as np
import pytest

from perceptrix import model_file
from perceptrix.errors import InputError
from perceptrix.evaluation import replay
from perceptrix.export import Options, export
from perceptrix.export.vendors import oversized_constants
from perceptrix.forest import online
from perceptrix.forest.area import beat_luts, estimated_luts
from perceptrix.forest.network import ALONE, MAX_LEARNING_TABLES, MAX_NEURONS, MAX_TABLES
from perceptrix.forest.picture import draw
from perceptrix.model import Model
from perceptrix.toolchain.families import Family
from perceptrix.toolchain.synthesis import synthesise
from perceptrix_verif.forest.networks import random_forest
from perceptrix_verif.forest.stimulus import deciding_pairs, entry_rows, random_rows, threshold_sides

FORESTS = {
    "classes": random_forest(1, "xilinx", [3, 0, 2] * 3, signed=True),
    "two classes": random_forest(2, "ecp5", [1], neurons=2),
    "quantities": random_forest(3, "ice40", [5, 9], classifier=False),
    "learning": random_forest(4, "gowin", [2, 3, 2], paired=0.4, entry_bits=4),
}


@pytest.mark.parametrize("name", FORESTS)
def test_the_model_file_keeps_every_field(tmp_path, name):
    model_file.save(Model.from_network(FORESTS[name]), tmp_path / "model.json")
    np.testing.assert_equal(vars(model_file.load(tmp_path / "model.json").network), vars(FORESTS[name]))


@pytest.mark.parametrize(
    ("change", "complaint"),
    [
        ({"sources": [0, 5]}, "one of the inputs"),
        ({"thresholds": [0, 255]}, "from 0 to 254"),
        ({"partners": [1]}, "equally many"),
        ({"partners": [5, None], "thresholds": [0, 0]}, "must be an input"),
        ({"partners": [1, None], "thresholds": [2, 0]}, "one below a power of two"),
        ({"selects": [[0, 1, 2, 0]]}, "equally many of the neurons"),
        ({"entries": ["0" * 15]}, "16 entries"),
        ({"entries": ["0002" + "0" * 12]}, "from 0 to 1"),
        ({"count_sizes": [2]}, "share out all the tables"),
        ({"entry_bits": 3}, "1 bit, or 4"),
        ({"quantity_steps": [1.0]}, "one step, one offset"),
    ],
)
def test_a_damaged_forest_is_refused(tmp_path, change, complaint):
    stored = json.loads(model_file.dumps(Model.from_network(FORESTS["two classes"])))
    stored["network"] |= change
    (tmp_path / "model.json").write_text(json.dumps(stored))
    with pytest.raises(InputError, match=complaint):
        model_file.load(tmp_path / "model.json")


def test_the_c_decodes_a_count_as_the_model_does(tmp_path):
    network = FORESTS["quantities"]
    export(Model.from_network(network), tmp_path / "ip")
    (tmp_path / "main.c").write_text(
        '#include <stdio.h>\n#include "ip/c/forest_decode.h"\n'
        'int main(void) { for (int i = 0; i < 12; i++) printf("%a\\n", forest_decode(i % 2, i / 2)); }\n'
    )
    subprocess.run(["cc", "-std=c99", "-Wall", "-Werror", "main.c", "-o", "main"], cwd=tmp_path, check=True)
    printed = subprocess.check_output([tmp_path / "main"], text=True).split()
    assert [*map(float.fromhex, printed)] == network.quantities(np.arange(6)[:, None]).ravel().tolist()


@pytest.mark.parametrize("name", FORESTS)
def test_the_picture_stays_inside_its_frame(name):
    diagram = draw(Model.from_network(FORESTS[name]))
    assert any(text.endswith(("table", "tables")) for _, _, text, _ in diagram.texts)
    for x, y, width, height in diagram.boxes:
        assert 0 <= x <= diagram.width - width
        assert 0 <= y <= diagram.height - height


def test_a_host_and_evaluate_see_what_the_chip_would_learn(tmp_path, rng):
    network = FORESTS["learning"]
    model, rows, labels = (
        Model.from_network(network),
        random_rows(network, 200, rng),
        rng.integers(3, size=200),
    )
    classes, learned = online.replay(network, rows, labels)
    streams = export(model, tmp_path / "ip", Options(lanes=2)).core()
    assert (streams.learn(*streams.training_samples(rows.astype(float), labels))[:, 0] == classes).all()
    assert (streams.results(rows)[:, 0] == learned.classify(rows)).all()

    np.savetxt(tmp_path / "later.csv", np.column_stack([rows, labels]), "%d", ",")
    assert replay(model, tmp_path / "later.csv").learning.score == (classes == labels).mean()
    with pytest.raises(InputError, match="--learn-on-chip"):
        replay(Model.from_network(FORESTS["classes"]), tmp_path / "later.csv")


@pytest.mark.parametrize("more", [{}, {"paired": 0.4}, {"paired": 0.6, "looked_at": 2}], ids=str)
def test_the_stimulus_reaches_every_entry_that_can_be_reached_and_both_sides_of_each_threshold(rng, more):
    network = random_forest(5, "xilinx", [9, 9, 9], inputs=3, input_bits=4, signed=True, **more)
    everything = np.stack(np.meshgrid(*[np.arange(-8, 8)] * 3), axis=-1).reshape(-1, 3)
    rows, left = entry_rows(network, 10_000, rng)
    assert left == 0
    assert [*map(set, network.addresses(rows).T)] == [*map(set, network.addresses(everything).T)]
    assert entry_rows(network, 1, rng)[1] > 0
    for rows in threshold_sides(network), deciding_pairs(network, 1, rng):
        partners = np.where(network.partners == ALONE, 0, rows[:, network.partners])
        distances = rows[:, network.sources] - (partners | network.thresholds)
        assert ((distances == 0).any(axis=0) & (distances == 1).any(axis=0)).all()


@pytest.mark.regress
@pytest.mark.parametrize(("tables", "entry_bits"), [(MAX_TABLES, 1), (MAX_LEARNING_TABLES, 4)])
def test_the_largest_forest_has_no_constant_of_a_million_bits(tmp_path, tables, entry_bits):
    network = random_forest(6, "xilinx", [tables], entry_bits=entry_bits)
    zeros = np.zeros(MAX_NEURONS, int)
    network = replace(network, sources=zeros, thresholds=zeros, partners=zeros + 1)
    assert not oversized_constants(export(Model.from_network(network), tmp_path))


@pytest.mark.regress
@pytest.mark.parametrize("family", ["xilinx", "ecp5"])
def test_the_estimate_covers_neurons_that_compare_two_inputs(exported, family):
    network = online.aligned(random_forest(1, family, [8], inputs=24, neurons=200, paired=1, entry_bits=4))
    luts = synthesise(exported(network)[0], family, seeds=()).luts
    assert luts <= estimated_luts(network, family) <= 1.15 * luts


@pytest.mark.regress
@pytest.mark.parametrize("family", Family)
def test_the_estimate_is_a_little_over_what_synthesis_counts(exported, family):
    network = random_forest(7, family, [9, 14, 8, 3, 11], inputs=12, neurons=40, looked_at=5)
    luts, estimate = synthesise(exported(network)[0], family, seeds=()).luts, estimated_luts(network, family)
    assert luts <= estimate <= 1.15 * luts
    assert synthesise(exported(network, lanes=2)[0], family, seeds=()).luts <= estimate + beat_luts(6, False)
