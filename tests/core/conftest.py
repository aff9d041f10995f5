from contextlib import contextmanager

import pytest


@pytest.fixture(scope="session")
def runs_in_process():
    """Workers' tasks run in this process, which saves each the import of torch or onnxruntime."""

    @contextmanager
    def patched():
        from nerloom.jobs.worker import Worker, attempt

        with pytest.MonkeyPatch.context() as patch:
            patch.setattr(Worker, "call", lambda _, work, item, last: attempt(work, item))
            patch.setattr("nerloom.studies.compare._log_to", lambda path: None)
            yield

    return patched


@pytest.fixture
def in_process(runs_in_process):
    with runs_in_process():
        yield
