import pytest


@pytest.fixture
def mlflow_store(tmp_path_factory, monkeypatch):
    """A client of a local store. One file serves all tests, as making its tables is slow."""
    store = f"sqlite:///{(tmp_path_factory.getbasetemp() / 'mlflow.db').as_posix()}"
    monkeypatch.setenv("MLFLOW_TRACKING_URI", store)
    monkeypatch.setenv("MLFLOW_DISABLE_TELEMETRY", "true")
    import mlflow

    return mlflow.MlflowClient(store)
