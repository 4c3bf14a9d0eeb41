import pytest

from tests.webapp.serving import add_board, make_truth, serving


@pytest.fixture(scope="session")
def server(tmp_path_factory):
    """With default settings. Each test adds the boards that it changes."""
    folder = tmp_path_factory.mktemp("server")
    add_board(folder, "cup", make_truth())
    with serving(folder) as running:
        assert "IMPORTED torch" not in running.log
        yield running


@pytest.fixture(scope="session")
def client(server):
    with server.client() as connected:
        yield connected
