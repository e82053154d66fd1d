"""Prints, as JSON, which engine this interpreter has and whether it offers all that shopmux relies on."""

import inspect
import json
import os
import sys
from importlib import metadata


def version_of(package: str) -> str | None:
    try:
        return metadata.version(package)
    except metadata.PackageNotFoundError:
        return None


def find_problem() -> str | None:
    try:
        from browser_harness import daemon, helpers

        # With these imported here, outside any jail, Python can keep their compiled form for the tasks.
        import bridge  # noqa: F401
        import daemon as _  # noqa: F401
        import fork_server  # noqa: F401
        import transport

        source = inspect.getsource(daemon.Daemon)
        needs = {
            "agent_helpers.py": helpers._send is transport.send,
            "cdp() by way of _send": "_send(" in inspect.getsource(helpers.cdp),
            "a socket for each name": os.path.basename(daemon.SOCK) == "bu-default.sock",
            "an endpoint from BU_CDP_WS": "BU_CDP_WS" in inspect.getsource(daemon.get_ws_url),
            "its CDP client": "pending_requests" in inspect.getsource(daemon.CDPClient._handle_messages),
            **{
                name: name in source
                for name in ("attach_first_page", "set_session", "pending_dialog", "cdp_disconnected")
            },
        }
    except Exception as error:
        return f"{type(error).__name__}: {error}"
    missing = [name for name, is_there in needs.items() if not is_there]
    return f"it lacks {', '.join(missing)}" if missing else None


def folders() -> list[str]:
    # Not the prefixes whole: one may be a user's home, or their ~/.local.
    prefixes = [sys.prefix, sys.base_prefix, os.path.dirname(os.path.dirname(os.path.realpath(sys.executable)))]
    parts = [os.path.join(prefix, part) for prefix in prefixes for part in ("bin", "lib", "lib64", "pyvenv.cfg")]
    return [
        path for path in dict.fromkeys(parts) if os.path.exists(path) and not path.startswith(("/usr/", "/bin", "/lib"))
    ]


if __name__ == "__main__":
    os.environ["BH_RUNTIME_DIR_SHARED"] = "1"
    found = {"version": version_of("browser-harness"), "browserUse": version_of("browser-use")}
    print(json.dumps({**found, "python": sys.executable, "folders": folders(), "problem": find_problem()}))
