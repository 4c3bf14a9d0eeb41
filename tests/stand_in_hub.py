"""A Hugging Face Hub on loopback. It answers the requests that huggingface_hub's source makes.

Large files go by Git LFS, as they do where Xet is off. Xet's own transfers are not imitated.
"""

import base64
import hashlib
import json
import re
import socket
import threading
from contextlib import contextmanager
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from types import SimpleNamespace
from urllib.parse import unquote, urlsplit

import huggingface_hub.file_download
import huggingface_hub.hf_api
import huggingface_hub.utils._http
from huggingface_hub import constants

TOKEN = "hf_standInToken"
_REPO = r"(?P<repo>[\w.-]+/[\w.-]+?)"
_API = rf"/api/(?:dataset|model)s/{_REPO}"
_LFS_BYTES = 2000


@dataclass
class Repo:
    private: bool
    commits: dict = field(default_factory=dict)

    def commit(self, files):
        sha = hashlib.sha1(f"{id(self)} {len(self.commits)}".encode()).hexdigest()
        self.commits[sha] = self.files | files
        return sha

    @property
    def files(self):
        return next(reversed(self.commits.values()), {})


class Refusal(Exception):
    def __init__(self, status, code=""):
        self.reply = status, {"error": code}, {"X-Error-Code": code}


class Hub:
    """`failures` maps a part of a request, such as "POST .*/commit", to a status or to "cut"."""

    def __init__(self):
        self.repos, self.blobs, self.failures, self.requests, self.url = {}, {}, {}, [], None

    def add(self, name, files=None, private=True):
        self.repos[name] = Repo(private)
        return self.repos[name].commit(files or {})

    def answer(self, method, path, body, authorised):
        for pattern, action in self._routes():
            if match := re.fullmatch(pattern, f"{method} {path}"):
                parts = match.groupdict()
                if "repo" in parts:
                    repo = self.repos.get(parts.pop("repo"))
                    if repo is None or (repo.private and not authorised):
                        raise Refusal(404 if authorised else 401, "RepoNotFound")
                    parts["repo"] = repo
                if method == "POST" and not authorised:
                    raise Refusal(401)
                return action(body=body, **parts)
        raise Refusal(404)

    def _routes(self):
        return [
            ("POST /api/repos/create", self._create),
            (rf"GET {_API}(?:/revision/(?P<revision>.+))?", self._info),
            (rf"GET {_API}/tree/(?P<revision>.+)", self._tree),
            (rf"POST {_API}/preupload/main", self._preupload),
            (rf"POST {_API}/commit/main", self._commit),
            (rf"POST /datasets/{_REPO}\.git/info/lfs/objects/batch", self._batch),
            (r"PUT /storage/(?P<oid>\w+)", self._store),
            (rf"\w+ (?:/datasets)?/{_REPO}/resolve/(?P<revision>\w+)/(?P<name>.+)", self._resolve),
        ]

    @staticmethod
    def _sha(repo, revision):
        if revision in (None, "main"):
            return next(reversed(repo.commits))
        if revision not in repo.commits:
            raise Refusal(404, "RevisionNotFound")
        return revision

    def _create(self, body):
        asked = json.loads(body)
        name = f"{asked['organization']}/{asked['name']}"
        status = 409 if name in self.repos else 200
        if status == 200:
            self.add(name, private=asked.get("visibility") == "private")
        return status, {"url": f"{self.url}/datasets/{name}"}, {}

    def _info(self, body, repo, revision):
        return 200, {"id": "a/b", "sha": self._sha(repo, revision), "private": repo.private}, {}

    def _tree(self, body, repo, revision):
        files = repo.commits[self._sha(repo, revision)]
        rows = [
            {"type": "file", "path": name, "size": len(data), "oid": hashlib.sha1(data).hexdigest()}
            for name, data in files.items()
        ]
        return 200, rows, {}

    def _preupload(self, body, repo):
        modes = [
            file | {"uploadMode": "lfs" if file["size"] > _LFS_BYTES else "regular"}
            for file in json.loads(body)["files"]
        ]
        return 200, {"files": [mode | {"shouldIgnore": False} for mode in modes]}, {}

    def _batch(self, body, repo):
        objects = [
            each | {"actions": {"upload": {"href": f"{self.url}/storage/{each['oid']}"}}}
            for each in json.loads(body)["objects"]
        ]
        return 200, {"transfer": "basic", "objects": objects}, {}

    def _store(self, body, oid):
        if hashlib.sha256(body).hexdigest() != oid:
            raise Refusal(400)
        self.blobs[oid] = body
        return 200, {}, {}

    def _commit(self, body, repo):
        added = [line["value"] for line in map(json.loads, body.splitlines()[1:])]
        files = {
            file["path"]: self.blobs[file["oid"]]
            if "oid" in file
            else base64.b64decode(file["content"])
            for file in added
        }
        sha = repo.commit(files)
        return 200, {"commitOid": sha, "commitUrl": f"{self.url}/datasets/a/b/commit/{sha}"}, {}

    def _resolve(self, body, repo, revision, name):
        sha = self._sha(repo, revision)
        if name not in repo.commits[sha]:
            raise Refusal(404, "EntryNotFound")
        data = repo.commits[sha][name]
        return 200, data, {"X-Repo-Commit": sha, "ETag": f'"{hashlib.sha256(data).hexdigest()}"'}


class _Handler(BaseHTTPRequestHandler):
    def _serve(self):
        hub, path = self.server.hub, unquote(urlsplit(self.path).path)
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        hub.requests.append(f"{self.command} {path}")
        failure = next((f for key, f in hub.failures.items() if re.match(key, hub.requests[-1])), 0)
        try:
            if failure and failure != "cut":
                raise Refusal(failure)
            authorised = self.headers.get("Authorization") == f"Bearer {TOKEN}"
            status, reply, headers = hub.answer(self.command, path, body, authorised)
        except Refusal as refusal:
            status, reply, headers = refusal.reply
        data = reply if isinstance(reply, bytes) else json.dumps(reply).encode()
        self.send_response(status)
        for name, value in {**headers, "Content-Length": len(data)}.items():
            self.send_header(name, value)
        self.end_headers()
        if self.command != "HEAD":
            self.wfile.write(data[: len(data) // 2] if failure == "cut" else data)

    do_GET = do_HEAD = do_POST = do_PUT = _serve

    def log_message(self, *_):
        pass


@contextmanager
def serving(handler):
    """A server on a free loopback port, with its address as `url`."""
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        server.url = f"http://127.0.0.1:{server.server_port}"
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        try:
            yield server
        finally:
            server.shutdown()


@contextmanager
def stand_in_hub(monkeypatch, folder):
    """With this process, and those that it starts, pointed at it and signed in."""
    with serving(_Handler) as server:
        server.hub = hub = Hub()
        hub.url = server.url
        settings = {"HF_HUB_CACHE": str(folder / "hub"), "HF_TOKEN_PATH": str(folder / "token")}
        settings |= dict.fromkeys(("HF_HUB_DISABLE_XET", "HF_HUB_DISABLE_TELEMETRY"), "1")
        for name, value in settings.items():
            monkeypatch.setenv(name, value)
            monkeypatch.setattr(constants, name, value)
        monkeypatch.setenv("HF_TOKEN", TOKEN)
        monkeypatch.setenv("HF_ENDPOINT", hub.url)
        monkeypatch.setattr(constants, "ENDPOINT", hub.url)
        template = hub.url + "/{repo_id}/resolve/{revision}/{filename}"
        monkeypatch.setattr(constants, "HUGGINGFACE_CO_URL_TEMPLATE", template)
        monkeypatch.setattr(huggingface_hub.hf_api.api, "endpoint", hub.url)
        for module in (huggingface_hub.utils._http, huggingface_hub.file_download):
            impatient = vars(module.time) | {"sleep": lambda seconds: None}
            monkeypatch.setattr(module, "time", SimpleNamespace(**impatient))
        monkeypatch.setattr(socket, "getaddrinfo", _loopback_only(socket.getaddrinfo))
        yield hub


def _loopback_only(look_up):
    def guarded(host, *rest, **options):
        assert host in ("127.0.0.1", "localhost"), f"a test asked for {host}"
        return look_up(host, *rest, **options)

    return guarded
