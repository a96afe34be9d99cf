import pytest

from perceptrix.export import Options, export
from perceptrix.model import Model
from perceptrix.toolchain.ip_design import design_of


@pytest.fixture
def exported(tmp_path):
    """Gives a network's design, and its description for the driver."""

    def make(network, quantiser=None, examples=None, readings=None, **options):
        model = Model.from_network(network, quantiser, examples=examples)
        folder = export(model, tmp_path, Options(quantiser=readings, **options))
        return design_of(folder), folder.core()

    return make
