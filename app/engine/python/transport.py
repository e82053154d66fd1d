"""The way from a script to the engine's daemon, in place of the engine's own `_send`.

That one gives up after 5 s on a command that then still runs. Here only the mux sets a limit.
"""

import contextlib
import fcntl
import http.client
import json
import os
import socket
import subprocess
import sys
from collections.abc import Callable
from typing import Any

Message = dict[str, Any]

HELD = -32010
DAEMON_VARIABLES = ("PATH", "HOME", "LANG", "TMPDIR", "BU_NAME", "BU_CDP_WS", "SHOPMUX_TASK_DIR")
SLOW_SECONDS = 0.1

# Whether this call has worked in a tab. Until it has, losing the tab or the browser loses nothing of its work.
_is_on_tab = False
_has_daemon = False
# Connections with no request under way, by process and daemon: a script may have threads, and may fork.
_idle: dict[tuple[int, str], list[socket.socket]] = {}


class _NoDaemon(OSError):
    def __init__(self) -> None:
        super().__init__("The connection to the browser was lost, and this command was not sent.")


def _path(suffix: str) -> str:
    return f"{os.environ['BH_RUNTIME_DIR']}/bu-{os.environ['BU_NAME']}.{suffix}"


def _await_reply(peer: socket.socket, while_slow: Callable[[], None] | None) -> None:
    if not while_slow:
        return
    peer.settimeout(SLOW_SECONDS)
    while True:
        try:
            peer.recv(1, socket.MSG_PEEK)
            return peer.settimeout(None)
        except TimeoutError:
            while_slow()


def _ask(request: Message, while_slow: Callable[[], None] | None = None) -> Message:
    """Raises _NoDaemon only if the request reached no browser."""
    idle = _idle.setdefault((os.getpid(), _path("sock")), [])
    with contextlib.ExitStack() as unless_answered:
        try:
            try:
                daemon = unless_answered.enter_context(idle.pop())
            except IndexError:
                daemon = unless_answered.enter_context(socket.socket(socket.AF_UNIX))
                daemon.connect(_path("sock"))
            daemon.sendall(json.dumps(request).encode() + b"\n")
        except (FileNotFoundError, ConnectionError):
            idle.clear()
            raise _NoDaemon from None
        line = b""
        with contextlib.suppress(ConnectionError), daemon.makefile("rb") as replies:
            _await_reply(daemon, while_slow)
            line = replies.readline()
        if not line:
            return {"error": "The connection to the browser was lost."}
        reply: Message = json.loads(line)
        if "gone" in reply:
            idle.clear()
            raise _NoDaemon
        unless_answered.pop_all()
    idle.append(daemon)
    return reply


def is_running() -> bool:
    try:
        return "pong" in _ask({"meta": "ping"})
    except OSError:
        return False


def _start_daemon() -> None:
    # Under a lock, as calls that start at once would each start a daemon.
    with open(_path("lock"), "w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if is_running():
            return
        env = {name: value for name, value in os.environ.items() if name in DAEMON_VARIABLES or name.startswith("BH_")}
        command = [sys.executable, "-IS", os.path.join(os.path.dirname(__file__), "call.py"), "daemon", ""]
        with open(_path("log"), "w") as log:
            call = subprocess.Popen(
                command, env=env, cwd="/", stdin=subprocess.DEVNULL, stdout=subprocess.PIPE, stderr=log
            )
        with call:
            assert call.stdout
            verdict = call.stdout.readline().decode().strip()
        if verdict != "ready":
            raise RuntimeError(verdict or "The engine's daemon did not start. Run: shopmux doctor")


def _ask_daemon(request: Message, while_slow: Callable[[], None] | None = None) -> Message:
    global _has_daemon, _is_on_tab
    try:
        reply = _ask(request, while_slow)
    except _NoDaemon as lost:
        if _is_on_tab:
            _is_on_tab = False
            raise RuntimeError(str(lost)) from None
        _start_daemon()
        reply = _ask(request, while_slow)
    _has_daemon = True
    return reply


def _call_server(params: Message, while_slow: Callable[[], None] | None) -> Message:
    """What needs no browser goes straight to the task API, and starts none."""
    headers = {"Authorization": f"Bearer {os.environ['SHOPMUX_TASK_TOKEN']}"}
    with contextlib.closing(http.client.HTTPConnection("task-api")) as server:
        server.sock = socket.socket(socket.AF_UNIX)
        server.sock.connect(f"{os.environ['SHOPMUX_TASK_DIR']}/api.sock")
        server.request("POST", f"/{os.environ['SHOPMUX_TASK']}", json.dumps(params, default=str).encode(), headers)
        _await_reply(server.sock, while_slow)
        reply: Message = json.load(server.getresponse())
    return reply


def send(
    request: Message, response_timeout: float | None = None, while_slow: Callable[[], None] | None = None
) -> Message:
    """`while_slow` is called again and again until there is a reply, and may raise to stop waiting for it."""
    global _is_on_tab
    method = request.get("method", "")
    if method == "Shopmux.call":
        reply = _call_server(request["params"], while_slow)
    else:
        while (reply := _ask_daemon(request | {"may_move": not _is_on_tab}, while_slow)).get("code") == HELD:
            _ask_daemon({"meta": "mux", "method": "Shopmux.awaitRelease"})
        if method in ("Target.closeTarget", "Page.close") or reply.get("moved"):
            _is_on_tab = False
        elif method and not method.startswith("Target."):
            _is_on_tab = True
    if "error" in reply:
        raise RuntimeError(reply["error"])
    return reply


def take_notices() -> tuple[str | None, list[str]]:
    """The refusal that no command has raised, and what the mux has blocked or closed since the task's last output."""
    with contextlib.suppress(OSError, KeyError):
        if _has_daemon:
            result = _ask({"meta": "mux", "method": "Shopmux.takeNotices"})["result"]
            return result.get("refusal"), result["notices"]
    return None, []


def stop_daemon() -> None:
    with contextlib.suppress(OSError):
        _ask({"meta": "shutdown"})
