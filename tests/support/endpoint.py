"""A real OpenAI-compatible HTTP server on loopback, behind which the players sit."""

import json
import threading
import time
from contextlib import suppress
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


@dataclass(frozen=True)
class Call:
    body: dict
    headers: dict
    path: str

    @property
    def model(self):
        return self.body["model"]

    @property
    def purpose(self):
        """The name of the reply's schema. Plain answers have none."""
        return self.body.get("response_format", {}).get("json_schema", {}).get("name")

    @property
    def prompt(self):
        return self.messages[-1]["content"]

    @property
    def messages(self):
        """Without their images."""
        return [turn | {"content": _parts(turn)[-1]["text"]} for turn in self.body["messages"]]

    @property
    def images(self):
        return [part["image_url"]["url"] for turn in self.body["messages"] for part in _parts(turn)[:-1]]


def _parts(turn):
    return [{"text": turn["content"]}] if isinstance(turn["content"], str) else turn["content"]


@dataclass(frozen=True)
class Response:
    body: dict | list | str
    code: int = 200
    headers: dict = field(default_factory=dict)
    # Blank lines sent first, one every 10 ms, as some providers do to keep a connection alive.
    blanks: int = 0
    hangs_up: bool = False


RESET = Response("", code=0)


def completion(content, finish="stop", usage=None, **message):
    choice = {"index": 0, "finish_reason": finish, "message": {"role": "assistant", "content": content, **message}}
    return Response({"model": "served", "choices": [choice], **({"usage": usage} if usage else {})})


def error(status, message, headers=None, **fields):
    return Response({"error": {"message": message, **fields}}, status, headers or {})


class Endpoint:
    """`intercept` may answer a call in the player's place, with a Response or the reply's text."""

    def __init__(self, players):
        self.players = dict(players)
        self.calls = []
        self.usage = []
        self.intercept = lambda call: None
        self._server = _Server(("127.0.0.1", 0), _Handler)
        self._server.endpoint = self
        self.url = f"http://127.0.0.1:{self._server.server_port}/v1"

    def __enter__(self):
        threading.Thread(target=self._server.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self._server.shutdown()
        self._server.server_close()

    def respond(self, call):
        self.calls.append(call)
        response = self.intercept(call)
        if response is None and call.model not in self.players:
            return error(404, f"The model {call.model} does not exist", code="model_not_found")
        if response is None:
            response = self.players[call.model].reply(call.purpose, call.messages)
        if not isinstance(response, str):
            return response
        usage = {"prompt_tokens": len(json.dumps(call.messages)) // 4, "completion_tokens": len(response) // 4}
        usage["total_tokens"] = sum(usage.values())
        self.usage.append(usage)
        return completion(response, usage=usage)


class _Server(ThreadingHTTPServer):
    request_queue_size = 256


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def handle(self):
        # Clients are killed on purpose.
        with suppress(ConnectionError):
            super().handle()

    def do_POST(self):
        length = int(self.headers["Content-Length"])
        sent = self.rfile.read(length)
        if len(sent) < length:
            raise ConnectionError
        call = Call(json.loads(sent), {name.lower(): value for name, value in self.headers.items()}, self.path)
        response = self.server.endpoint.respond(call)
        if response is RESET:
            raise ConnectionError
        content = (response.body if isinstance(response.body, str) else json.dumps(response.body)).encode()
        self.send_response(response.code)
        for name, value in {
            "Content-Type": "application/json",
            "Content-Length": response.blanks + len(content),
            **response.headers,
        }.items():
            self.send_header(name, str(value))
        self.end_headers()
        for _ in range(response.blanks):
            self.wfile.write(b"\n")
            time.sleep(0.01)
        if response.hangs_up:
            raise ConnectionError
        self.wfile.write(content)

    def log_message(self, *_):
        pass
