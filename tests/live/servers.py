"""Starting a real server for the length of one test."""

import contextlib
import os
import signal
import socket
import subprocess
import time
import urllib.request

DIRECT = urllib.request.build_opener(urllib.request.ProxyHandler({}))


def free_ports(count):
    with contextlib.ExitStack() as stack:
        return [stack.enter_context(socket.create_server(("127.0.0.1", 0))).getsockname()[1] for _ in range(count)]


def start(case, command, is_ready, env=None):
    log = case.tmp / "server.log"
    with open(log, "w") as output:
        server = subprocess.Popen(
            command, env=os.environ | (env or {}), cwd=case.tmp, stdout=output, stderr=output, start_new_session=True
        )
    case.addCleanup(server.wait)
    case.addCleanup(lambda: server.poll() is None and os.killpg(server.pid, signal.SIGKILL))
    for _ in range(900):
        with contextlib.suppress(OSError):
            if server.poll() is not None or is_ready():
                break
        time.sleep(0.2)
    case.assertTrue(server.poll() is None and is_ready(), log.read_text()[-3000:])
