"""Hands an `examboard stage` process over to `support/stage_server.py`. Python imports this file as it starts."""

import json
import os
import socket
import sys

if sys.orig_argv[2:3] == ["stage"] and sys.orig_argv[1].endswith("examboard"):
    with socket.socket(socket.AF_UNIX) as server:
        server.connect(os.environ["STAGE_SERVER"])
        socket.send_fds(server, [b"\0"], [0, 1, 2])
        server.sendall(json.dumps([sys.orig_argv[1:], os.path.abspath(""), dict(os.environ)]).encode() + b"\n")  # noqa: PTH100
        os._exit(int(server.recv(8) or 1))
