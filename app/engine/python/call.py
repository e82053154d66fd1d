"""The wrapper's last step: hands this process's streams to the task's warm engine and exits as the script does.

Its start-up is most of a call's cost, so it imports only what is built in.
"""

import _socket
import posix
import sys


def main() -> int:
    fields = [posix.getcwd(), *sys.argv[1:3]]
    parts = [field.encode("utf-8", "surrogateescape") for field in fields]
    request = b"\0".join(parts + [name + b"=" + value for name, value in posix.environ.items()])
    streams = b"".join(stream.to_bytes(4, sys.byteorder) for stream in range(3))
    reply = b""
    try:
        host = _socket.socket(_socket.AF_UNIX)
        host.connect(posix.environ[b"SHOPMUX_TASK_DIR"] + b"/engine.sock")
        host.sendmsg([len(request).to_bytes(4, "big")], [(_socket.SOL_SOCKET, _socket.SCM_RIGHTS, streams)])
        host.sendall(request)
        reply = host.recv(1024)
    except KeyboardInterrupt:
        return 130
    except OSError:
        pass
    if not reply:
        reply = b"\1browser-use: this task has ended, or the shopmux server has stopped.\n"
    posix.write(2, reply[1:])
    return reply[0]


posix._exit(main())
