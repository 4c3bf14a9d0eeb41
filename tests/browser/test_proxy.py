"""The app under a sub-path, through the nginx configuration that the docs give."""

import getpass
import os
import re
import shutil
import socket
import subprocess
from contextlib import contextmanager
from pathlib import Path

import pytest
from gradio_client import handle_file
from playwright.sync_api import expect

from tests.browser.steps import download, open_tab, submit
from tests.webapp.serving import add_board, eventually, make_truth, predictions, serving, warm_photo

DOCS = Path(__file__).parents[2] / "docs" / "hosting.md"
AROUND = """
daemon off; master_process off; pid pid; error_log stderr; user {user};
events {{}}
http {{
    access_log off;
    client_body_temp_path .; proxy_temp_path .; fastcgi_temp_path .; uwsgi_temp_path .;
    scgi_temp_path .;
    server {{ listen 127.0.0.1:{port}; {location} }}
}}
"""


@contextmanager
def nginx(folder, upstream):
    program = shutil.which("nginx", path=f"{os.environ['PATH']}:/usr/sbin")
    if program is None:
        (pytest.fail if os.environ.get("CI") else pytest.skip)("nginx is not installed")
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    location = re.search(r"```nginx(.*?)```", DOCS.read_text(), re.DOTALL)[1]
    location = location.replace("http://127.0.0.1:7860", upstream)
    folder.mkdir()
    (folder / "conf").write_text(
        AROUND.format(user=getpass.getuser(), port=port, location=location)
    )
    with subprocess.Popen([program, "-p", folder, "-c", "conf", "-e", "stderr"]) as process:
        try:
            eventually(lambda: (folder / "pid").exists() or process.poll() is not None)
            yield f"http://127.0.0.1:{port}/ccbench/"
        finally:
            process.terminate()


def test_the_app_works_behind_nginx_under_a_sub_path(page, tmp_path):
    truth, photo, lost = make_truth(), warm_photo(tmp_path / "warm.jpg"), []
    add_board(tmp_path, "cup", truth)
    options = ("--root-path", "/ccbench", "--method", "gray-world")
    with serving(tmp_path, *options) as server, nginx(tmp_path / "nginx", server.url) as url:
        page.on("response", lambda reply: reply.ok or lost.append(reply.url))
        page.goto(f"{url}?tab=submit")
        expect(page.locator("#submit")).to_contain_text("What to send to cup")
        submit(page, predictions(tmp_path, truth, 0.1), "ours", team="Behind a proxy")
        open_tab(page, "Leaderboard")
        expect(page.locator("#ranking .method")).to_have_text("ours")
        assert (
            "Behind a proxy" in download(page, page.get_by_role("link", name="LaTeX")).read_text()
        )

        open_tab(page, "Correct")
        page.locator("#correct-photo input[type=file]").set_input_files(photo)
        expect(page.locator("#viewer")).to_contain_text("warm.jpg")
        expect(page.locator("#viewer .after")).to_have_js_property("naturalWidth", 320)
        assert download(page, page.get_by_role("button", name="Download at full")).stat().st_size
        with server.client(url) as client:
            file, _ = client.predict(handle_file(photo), api_name="/correct")
        assert Path(file).name == "warm.jpg"
        assert not [address for address in lost if not address.endswith("/manifest.json")]
        page.goto("about:blank")
