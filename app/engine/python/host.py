"""A task's first process. It starts the task's command, and keeps the engine imported so that a call is only a fork."""

import contextlib
import json
import os
import select
import signal
import socket
import sys

import bridge

FOLDER = os.environ["SHOPMUX_TASK_DIR"]
# Only the command of a new pid namespace has this pid. It sees no process but its jail's.
FIRST_IN_JAIL = 2


def route_through_proxy(direct_ports: list[int] | None) -> None:
    """A jail's only way out is the mux's proxy. Outside a jail there is no proxy at all."""
    for name in [name for name in os.environ if name.lower().endswith("_proxy")]:
        del os.environ[name]
    if direct_ports is None:
        return
    proxy = "http://{SHOPMUX_TASK}:{SHOPMUX_TASK_TOKEN}@127.0.0.1:{SHOPMUX_MUX_PORT}".format_map(os.environ)
    direct = ",".join(f"127.0.0.1:{port}" for port in direct_ports)
    for name, value in {"http_proxy": proxy, "https_proxy": proxy, "no_proxy": direct}.items():
        os.environ[name] = os.environ[name.upper()] = value


def start(command: list[str]) -> int:
    # Python ignores these two, and a child would inherit that.
    restored = (signal.SIGPIPE, signal.SIGXFSZ)
    return os.posix_spawnp(command[0], command, os.environ, setsigdef=restored)


def end_jail_with_server() -> None:
    """Bubblewrap ties a jail's life to the server's only once it has built it, so it misses a death before that."""
    if os.getpid() != FIRST_IN_JAIL:
        return
    output = select.poll()
    output.register(sys.stdout, select.POLLHUP)
    output.register(sys.stderr, select.POLLHUP)
    if len(output.poll(0)) == 2:
        with contextlib.suppress(ProcessLookupError):
            os.kill(-1, signal.SIGKILL)
        os._exit(1)


def main() -> None:
    options, command = json.loads(sys.argv[1]), sys.argv[2:]
    end_jail_with_server()
    bridge_pid = bridge.start(FOLDER, options["bridge"]) if options["bridge"] else None
    listener = socket.socket(socket.AF_UNIX)
    listener.bind(f"{FOLDER}/engine.sock")
    listener.listen(128)
    route_through_proxy(options["direct"])
    command_pid = start(command) if command else None
    if not command:
        print("ready", flush=True)

    # The engine reads these when it is imported; the wrapper gives each call the same values.
    os.environ.update(
        BH_HOME=FOLDER,
        BH_RUNTIME_DIR=FOLDER,
        BH_RUNTIME_DIR_SHARED="1",
        BH_TMP_DIR=f"{FOLDER}/tmp",
        BH_AGENT_WORKSPACE=os.environ["SHOPMUX_ENGINE"],
    )
    from fork_server import ForkServer

    os._exit(ForkServer(listener, command_pid, bridge_pid, options["callSeconds"]).serve(end_jail_with_server))


main()
