import pytest

from perceptrix.export import Options, export
from perceptrix.model import Model
from perceptrix.toolchain.ip_design import design_of


@pytest.fixture
def exported(tmp_path):
    """Gives a network's design, and its description for the driver. The folder is `tmp_path`."""

    def make(network, **options):
        folder = export(Model.from_network(network), tmp_path, Options(**options))
        return design_of(folder), folder.core()

    return make
