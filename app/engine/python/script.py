"""One wrapper call, inside its fork: the caller's directory, environment and code, with fresh globals."""

import atexit
import importlib.util
import json
import linecache
import os
import sys
import threading
import time
import traceback
from typing import Any

from browser_harness import helpers as engine

import transport

FILENAME = "<script>"
MAX_SCRIPT_MB = 32
HELPERS = {name: value for name, value in vars(engine).items() if not name.startswith("_")}
PROXIES = {name: value for name, value in os.environ.items() if name.lower().endswith("_proxy")}


def adopt_environment(entries: list[str]) -> None:
    given = dict(entry.partition("=")[::2] for entry in entries if not entry.startswith("="))
    wanted = {name: value for name, value in given.items() if not name.lower().endswith("_proxy")} | PROXIES
    for name in os.environ.keys() - wanted.keys():
        del os.environ[name]
    os.environ.update(wanted)
    engine.NAME = wanted["BU_NAME"]


def read_script() -> bytes:
    source = sys.stdin.buffer.read((MAX_SCRIPT_MB << 20) + 1)
    if len(source) > MAX_SCRIPT_MB << 20:
        sys.exit(f"browser-use: the script is over {MAX_SCRIPT_MB} MB. Keep its data in a file, and read that.")
    return bytes(source)


def execute(source: bytes) -> None:
    if not source.strip():
        sys.exit("browser-use: there is no code. Send Python on standard input, or with -c.")
    # Given bytes, the compiler reads a byte order mark and a coding line as it does in a file.
    code = compile(source, FILENAME, "exec")
    scope: dict[str, Any] = HELPERS | {"__name__": "__main__", "json": json, "os": os, "sys": sys, "time": time}
    try:
        exec(code, scope)
    except Exception:
        linecache.cache[FILENAME] = (0, None, importlib.util.decode_source(source).splitlines(True), FILENAME)
        raise
    finally:
        for thread in threading.enumerate():
            if not thread.daemon and thread is not threading.current_thread():
                thread.join()
        atexit._run_exitfuncs()
        # The process ends without finalising, so files that the script left open are closed here.
        scope.clear()


def report(error: BaseException) -> None:
    """Shows the script's own lines, and not the helpers' insides."""
    summary = traceback.TracebackException.from_exception(error)
    summary.stack[:] = [frame for frame in summary.stack if frame.filename == FILENAME]
    sys.stderr.writelines(summary.format(chain=False))


def run(request: bytes) -> int:
    folder, mode, code, *environment = request.decode("utf-8", "surrogateescape").split("\0")
    sys.stdin = open(0, encoding="utf-8", closefd=False)
    sys.stdout, sys.stderr = (open(n, "w", 1, "utf-8", "backslashreplace", closefd=False) for n in (1, 2))
    sys.argv = ["browser-use"]
    status = 0
    try:
        os.chdir(folder)
        adopt_environment(environment)
        if mode == "reload":
            transport.stop_daemon()
        elif mode == "daemon":
            import daemon

            daemon.detach()
        else:
            execute(code.encode("utf-8", "surrogateescape") if mode == "code" else read_script())
    except SystemExit as stop:
        if isinstance(stop.code, int | None):
            status = stop.code or 0
        else:
            print(stop.code, file=sys.stderr)
            status = 1
    except BaseException as error:
        report(error)
        status = 1
    sys.stdout.flush()
    refusal, notices = transport.take_notices()
    if refusal:
        notices.insert(0, refusal)
        status = status or 1
    for notice in notices:
        print(f"[shopmux] {notice}", file=sys.stderr)
    sys.stderr.flush()
    return status & 0xFF
