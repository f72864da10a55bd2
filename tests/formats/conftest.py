from itertools import count

import pytest


@pytest.fixture
def saved(tmp_path):
    """Save text or bytes in a new file."""
    numbers = count()

    def save(content):
        path = tmp_path / f"file{next(numbers)}.txt"
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return path

    return save
