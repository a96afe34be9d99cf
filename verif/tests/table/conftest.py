import pytest


@pytest.fixture
def save(tmp_path):
    """Writes text or bytes to a file as they are, and returns its path."""

    def save(content, name="table.csv"):
        path = tmp_path / name
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    return save
