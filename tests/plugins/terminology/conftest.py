import pytest

from nerloom_terminology.index import store


@pytest.fixture
def bundled():
    if not store.BUNDLED.exists():
        pytest.skip("needs the compiled terminology")
    return store.bundled()
