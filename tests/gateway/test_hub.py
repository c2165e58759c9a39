"""A GGUF repository, fetched by the real client from a stand-in for the hub on loopback."""

import hashlib
import json
import subprocess
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from support.project import ALL_ROLES, activated

COMMIT = "c0ffee" + "0" * 34
CONTENT = b"GGUF" + bytes(3000)


class Hub(BaseHTTPRequestHandler):
    def do_HEAD(self, body=CONTENT):
        self.send_response(200 if "/maker/model-GGUF" in self.path else 404)
        self.send_header("Content-Length", str(len(body)))
        self.send_header("ETag", hashlib.sha256(body).hexdigest())
        self.send_header("X-Repo-Commit", COMMIT)
        self.end_headers()

    def do_GET(self):
        self.server.asked.append(self.path)
        listing = {
            "id": "maker/model-GGUF",
            "sha": COMMIT,
            "siblings": [{"rfilename": f"m-{q}.gguf"} for q in ("Q4_K_M", "Q8_0")],
        }
        body = json.dumps(listing).encode() if self.path.startswith("/api/") else CONTENT
        self.do_HEAD(body)
        self.wfile.write(body[:100] if self.server.cuts_files and body is CONTENT else body)

    def log_message(self, *_):
        pass


@pytest.fixture
def hub():
    with ThreadingHTTPServer(("127.0.0.1", 0), Hub) as server:
        server.asked, server.cuts_files = [], False
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server
        server.shutdown()


def topics(folder, hub, repository):
    model = {"model": repository, "base_url": "embedded", "roles": ALL_ROLES}
    (folder / "params.yaml").write_text(json.dumps({"subject": "x", "size": 1, "models": {"m": model}}))
    variables = activated(
        HF_ENDPOINT=f"http://127.0.0.1:{hub.server_port}",
        HF_HOME=str(folder / "hf"),
        EXAMBOARD_CACHE=str(folder / "cache"),
    )
    variables.pop("HF_TOKEN", None)
    return subprocess.run(["examboard", "stage", "topics"], cwd=folder, env=variables, capture_output=True, text=True)


def test_a_cut_download_leaves_no_model_and_the_next_run_fetches_the_pinned_file(tmp_path, hub):
    def models():
        return [path for path in tmp_path.glob("cache/models/*/*.gguf") if not path.parent.suffix]

    hub.cuts_files = True
    assert "could not be fetched" in topics(tmp_path, hub, "maker/model-GGUF:Q8_0").stderr
    assert models() == []
    hub.cuts_files = False
    # The stand-in's file is no real model, so this gets as far as loading it.
    assert "llama.cpp could not load" in topics(tmp_path, hub, "maker/model-GGUF:Q8_0").stderr
    assert [(path.name, path.read_bytes()) for path in models()] == [("m-Q8_0.gguf", CONTENT)]
    assert {path for path in hub.asked if "/resolve/" in path} == {f"/maker/model-GGUF/resolve/{COMMIT}/m-Q8_0.gguf"}


def test_an_unknown_repository_is_explained(tmp_path, hub):
    done = topics(tmp_path, hub, "maker/misspelt")
    assert done.returncode == 2
    assert "does not serve maker/misspelt" in done.stderr
