import pytest
from gradio_client import handle_file
from gradio_client.exceptions import AppError

from tests.webapp.serving import (
    add_board,
    make_truth,
    predictions,
    serving,
    warm_photo,
)

TRUTH = make_truth()
OWN_METHOD = """
def plain(image):
    return image.reshape(-1, 3).mean(axis=0)

def broken(image):
    raise RuntimeError("ccb_secret in " + __file__)
"""


@pytest.fixture(scope="module")
def strict(tmp_path_factory):
    """A host with small limits and methods of its own."""
    folder = tmp_path_factory.mktemp("strict")
    add_board(folder, "cup", TRUTH)
    script = tmp_path_factory.mktemp("method") / "own.py"
    script.write_text(OWN_METHOD)
    limits = ("--upload-mb", 1, "--teams-per-hour", 1, "--photos-per-hour", 2)
    with serving(
        folder, *limits, "--method", f"{script}:plain", "--method", f"{script}:broken"
    ) as it:
        yield it


def visitor_at(server, address):
    """As a proxy on loopback would pass them on, after whatever they claim themselves."""
    return server.client(headers={"X-Forwarded-For": f"198.51.100.1, {address}"})


def test_registration_is_limited_for_each_address_behind_a_proxy(strict, tmp_path):
    def send(client, team, noise, token=None):
        file = handle_file(predictions(tmp_path, TRUTH, noise))
        return client.predict("cup", file, team, "m", token, api_name="/submit")

    with visitor_at(strict, "192.0.2.1") as first, visitor_at(strict, "192.0.2.2") as second:
        token = send(first, "one", 0.1)["token"]
        with pytest.raises(AppError, match="an hour from one address"):
            send(first, "two", 0.2)
        assert send(first, "one", 0.3, token)["rank"] == 2
        assert send(second, "two", 0.05)["rank"] == 1


def test_visitors_get_the_hosts_methods_alone_and_only_so_often(strict, tmp_path):
    photo = handle_file(warm_photo(tmp_path / "a.jpg"))
    with visitor_at(strict, "192.0.2.3") as client:
        with pytest.raises(AppError, match="Choose from plain, broken"):
            client.predict(photo, "gray-world", api_name="/correct")
        for _ in range(2):
            assert client.predict(photo, api_name="/correct")[1]["method"] == "plain"
        with pytest.raises(AppError, match="2 photos an hour"):
            client.predict(photo, api_name="/correct")


def test_a_fault_of_the_host_tells_the_visitor_nothing_of_it(strict, tmp_path):
    with visitor_at(strict, "192.0.2.4") as client, pytest.raises(AppError) as refusal:
        client.predict(handle_file(warm_photo(tmp_path / "a.jpg")), "broken", api_name="/correct")
    assert "ccb_secret" not in str(refusal.value) and "own.py" not in str(refusal.value)


def test_requests_are_bounded(strict):
    def unannounced():
        yield b" " * 2**20
        yield b" " * 10

    assert strict.post("/gradio_api/upload", files={"files": bytes(2**20 + 1)}).status_code == 413
    assert strict.post("/gradio_api/queue/join", content=unannounced()).status_code == 413


def test_a_malformed_call_is_explained_and_logged_in_one_line(server):
    """It fails if an upgrade of Gradio undoes `webapp.discretion`."""
    server.post("/gradio_api/queue/join", json={"fn_index": 1, "data": [], "session_hash": "odd"})
    assert "was not understood" in server.get("/gradio_api/queue/data?session_hash=odd").text
    assert "A request failed with ValueError" in server.log and "Traceback" not in server.log


def test_an_address_is_not_taken_for_an_upload(server):
    address = f"{server.url}/boards/cup/template"
    file = {"path": address, "meta": {"_type": "gradio.FileData"}}
    assert server.post("/gradio_api/call/check", json={"data": ["cup", file]}).status_code == 400
    assert server.get(f"/gradio_api/file={address}").status_code == 404


def test_the_photo_box_opens_only_what_was_uploaded(server, tmp_path):
    calls = server.get("/config").json()["dependencies"]
    upload = next(each["id"] for each in calls if each["targets"][0][1] == "upload")
    elsewhere = {"path": str(warm_photo(tmp_path / "a.jpg"))}
    call = {"fn_index": upload, "data": ["", False, False], "event_data": elsewhere}
    assert server.post("/gradio_api/queue/join", json=call).status_code == 400


def test_an_upload_is_served_only_to_whoever_has_its_path(server):
    (path,) = server.post("/gradio_api/upload", files={"files": ("mine.jpg", b"mine")}).json()
    assert server.get(f"/gradio_api/file={path}").content == b"mine"
    cache, secret, name = path.rsplit("/", 2)
    assert len(secret) >= 32 and str(server.home) not in path
    for guess in (cache, f"{cache}/{secret}", f"{cache}/{name}"):
        assert server.get(f"/gradio_api/file={guess}").status_code == 404


@pytest.mark.parametrize(
    "path",
    ["/gradio_api/deep_link?session_hash=s", "/monitoring/summary", "/gradio_api/runs", "/docs"],
)
def test_routes_that_the_app_does_not_use_are_shut(server, path):
    assert server.get(path).status_code == 404


def test_there_is_no_login_off_a_space(server):
    assert server.get("/login/huggingface").status_code == 404
    assert "Hugging Face" not in server.get("/config").text


def test_a_port_in_use_is_a_plain_refusal(server, cli):
    run = cli("serve", "--port", server.url.rpartition(":")[2])
    assert run.code == 2 and "another --host or --port" in run.err
