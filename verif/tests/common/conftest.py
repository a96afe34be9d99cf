from pathlib import Path

import pytest

from perceptrix_verif import Design
from perceptrix_verif.standalone.board import EEPROM_MODEL


@pytest.fixture
def wrapped():
    """Makes a design of one of the entities in stream_wrappers.vhd."""
    sources = [Path(__file__).with_name("stream_wrappers.vhd"), EEPROM_MODEL]
    return lambda top, **generics: Design(top, generics, sources)
