"""Runs each `examboard stage` in a fork of one process, so that its five seconds of imports are paid once.

DVC starts the real command. `preloaded/sitecustomize.py` passes on its arguments, folder, environment and streams, and
waits for the exit code. The fork dies when that process is killed.
"""

import gc
import json
import os
import signal
import socket
import sys
import threading
import traceback


def serve(address):
    with socket.socket(socket.AF_UNIX) as server:
        server.bind(address)
        server.listen()
        import examboard.gateway.chat
        import examboard.project.run_stage
        import examboard.stages.stamp  # noqa: F401
        from examboard.cli.app import main
        from examboard.pipeline.declarations import STAGES
        from examboard.pipeline.digests import code_digest
        from examboard.tables.suites import great_expectations

        great_expectations()
        for stage in STAGES.values():
            code_digest(stage)
        gc.freeze()
        signal.signal(signal.SIGCHLD, signal.SIG_IGN)
        while True:
            with server.accept()[0] as client:
                if os.fork() == 0:
                    try:
                        run(client, main)
                    finally:
                        os._exit(1)


def run(client, main):
    signal.signal(signal.SIGCHLD, signal.SIG_DFL)
    for number, stream in enumerate(socket.recv_fds(client, 1, 3)[1]):
        os.dup2(stream, number)
    sys.argv, folder, variables = json.loads(client.makefile().readline())
    os.chdir(folder)
    os.environ.clear()
    os.environ.update(variables)
    threading.Thread(target=lambda: (client.recv(1), os._exit(1)), daemon=True).start()
    code = 1
    try:
        main()
    except SystemExit as stopped:
        code = stopped.code or 0
    except BaseException:
        traceback.print_exc()
    sys.stdout.flush()
    client.sendall(str(code).encode())


if __name__ == "__main__":
    serve(sys.argv[1])
