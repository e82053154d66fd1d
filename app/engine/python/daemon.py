"""The engine's daemon, fitted to the mux: it resumes on the task's tab, and never repeats a command."""

import ast
import asyncio
import contextlib
import json
import os
from types import SimpleNamespace
from typing import Any

from browser_harness import daemon as engine
from websockets.asyncio.client import unix_connect

Message = dict[str, Any]

MAX_REQUEST_BYTES = 64 * 1024 * 1024
MAX_REPLY_BYTES = 100 * 1024 * 1024
# The engine keeps 500, which one page's load can exceed, and then the helpers would miss that it had begun.
MAX_EVENTS = 5000
NO_SESSION = -32001


def plain(reply: Message) -> Message:
    """The engine passes on a CDP error as the text of a Python dict."""
    with contextlib.suppress(KeyError, ValueError, SyntaxError, TypeError):
        error = ast.literal_eval(reply["error"])
        return {"error": " ".join(filter(None, [error["message"], error.get("data")])), "code": error["code"]}
    return reply


async def ignore(*_: object) -> None:
    pass


class Connection(engine.CDPClient):
    def __init__(self, url: str) -> None:
        """The client's own would import a typed copy of the whole protocol, which the daemon never uses."""
        self.url, self.msg_id = url, 0
        self.pending_requests: dict[int, asyncio.Future[Any]] = {}
        self._event_registry = SimpleNamespace(handle_event=ignore)

    async def start(self) -> None:
        """By the task's own socket, which spares each message the jail's bridge."""
        path = f"{os.environ['BH_RUNTIME_DIR']}/mux.sock"
        self.ws = await unix_connect(path, self.url, max_size=MAX_REPLY_BYTES, compression=None, ping_interval=None)
        self._message_handler_task = asyncio.create_task(self._handle_messages())

    async def send_raw(self, method: str, params: Message | None = None, session_id: str | None = None) -> Any:
        """Some releases cannot be told not to put a horse in each title, which the site would see."""
        expression = (params or {}).get("expression", "")
        if expression.startswith(("if(!document.title.startsWith('🐴", "if(document.title.startsWith('🐴")):
            return {}
        return await super().send_raw(method, params, session_id)


class Daemon(engine.Daemon):
    is_gone = False

    async def attach_first_page(self, *_: object, **__: object) -> Message:
        tab: Message = await self.cdp.send_raw("Shopmux.currentTab")
        session = (await self.cdp.send_raw("Target.attachToTarget", tab | {"flatten": True}))["sessionId"]
        await super().handle({"meta": "set_session", "session_id": session, "target_id": tab["targetId"]})
        return tab

    async def handle(self, request: Message) -> Message:
        if request.get("meta") == "mux":
            return {"result": await self.cdp.send_raw(request["method"])}
        if request.get("meta") == "pending_dialog":
            # The engine knows one dialog for all tabs, and none that opened before it started.
            return (await self.attempt({"method": "Shopmux.getDialog"})).get("result") or {"dialog": None}
        if request.get("meta") == "drain_events":
            return dict(await super().handle(request), session_id=self.session)
        if request.get("meta") == "shutdown":
            await self.cdp.ws.close()
            return {}
        reply = await self.attempt(request)
        is_lost = reply.get("code") == NO_SESSION or reply.get("error") == "cdp_disconnected"
        if not is_lost or request.get("session_id"):
            return reply
        await self.attach_first_page()
        if request.get("may_move"):
            return await self.attempt(request)
        return {
            "error": "The tab has closed, so this command was not sent. Check where you are with page_info().",
            "moved": True,
        }

    async def attempt(self, request: Message) -> Message:
        # With the session named, the engine does not send a failed command again to some other tab.
        return plain(await super().handle(request | {"session_id": request.get("session_id") or self.session}))

    async def serve(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        """The engine's own takes one request on each connection."""
        with contextlib.closing(writer), contextlib.suppress(OSError):
            while line := await reader.readline():
                try:
                    reply = {"gone": True} if self.is_gone else await self.handle(json.loads(line))
                except Exception as error:
                    reply = {"error": str(error)}
                writer.write(json.dumps(reply).encode() + b"\n")
                await writer.drain()


async def main() -> None:
    engine.CDPClient = Connection
    engine.BUF = MAX_EVENTS
    daemon = Daemon()
    try:
        await daemon.start()
    except Exception as error:
        refused = "handshake failed" in str(error)
        why = (
            "This task has ended, or the shopmux server has stopped."
            if refused
            else plain({"error": str(error)})["error"]
        )
        print(" ".join(why.split()), flush=True)
        return
    server = await asyncio.start_unix_server(daemon.serve, engine.SOCK, limit=MAX_REQUEST_BYTES)
    print("ready", flush=True)
    await daemon.cdp.ws.wait_closed()
    # The next call starts a new daemon; this one stays a moment, to deliver the errors of the calls in flight.
    os.unlink(engine.SOCK)
    daemon.is_gone = True
    server.close()
    await asyncio.sleep(0.2)


def detach() -> None:
    """Call in a fork of the host, which has most of what the daemon imports."""
    if os.fork() == 0:
        try:
            os.setsid()
            asyncio.run(main())
        finally:
            os._exit(0)
