"""Gives a jail's empty network its only ports, each leading to a socket of the server's."""

import contextlib
import os
import socket
import threading
from collections.abc import Callable


def in_thread(work: Callable[..., None], *args: object) -> threading.Thread:
    thread = threading.Thread(target=work, args=args)
    thread.start()
    return thread


def pump(source: socket.socket, sink: socket.socket) -> None:
    with contextlib.suppress(OSError):
        while chunk := source.recv(1 << 18):
            sink.sendall(chunk)
    with contextlib.suppress(OSError):
        sink.shutdown(socket.SHUT_WR)


def carry(client: socket.socket, path: str) -> None:
    with client, socket.socket(socket.AF_UNIX) as server, contextlib.suppress(OSError):
        client.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        server.connect(path)
        outward = in_thread(pump, client, server)
        pump(server, client)
        outward.join()


def accept(listener: socket.socket, path: str) -> None:
    while True:
        in_thread(carry, listener.accept()[0], path)


def start(folder: str, ports: list[int]) -> int:
    """The ports are open on return. They get a process of their own: the host forks, so it has no threads."""
    listeners = {port: socket.create_server(("127.0.0.1", port)) for port in ports}
    if (pid := os.fork()) == 0:
        for thread in [in_thread(accept, listener, f"{folder}/{port}.sock") for port, listener in listeners.items()]:
            thread.join()
        os._exit(1)
    for listener in listeners.values():
        listener.close()
    return pid
