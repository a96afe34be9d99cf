from pathlib import Path

from perceptrix.mlp import settings
from perceptrix.mlp.register_views import manual_tables, vhdl_package
from perceptrix.rtl_files import rtl_root
from perceptrix_verif.mlp.driver import compare_networks
from perceptrix_verif.mlp.stimulus import busy_network


def test_the_vhdl_package_is_current():
    assert (rtl_root() / "mlp" / "px_mlp_registers_pkg.vhd").read_text() == vhdl_package()


def test_the_manual_is_current():
    assert manual_tables() in (Path(__file__).parents[3] / "docs" / "mlp-core.md").read_text()


def test_a_network_survives_as_words(rng):
    network = busy_network((3, 4, 2, 5), rng, decay=0.5, samples_per_iteration=7, position=3, iteration=9)
    words = settings.setting_words(network), settings.weight_words(network), settings.scaling_words(network)
    again = settings.network_from_words(network.sizes, *words)
    compare_networks(again, network).check()
    assert (again.decay, again.iteration, again.position) == (0.5, 9, 3)

    again.layers[1][1, 2] *= -1
    assert "layer 1, neuron 1, value 2" in compare_networks(again, network).first
