"""Runs each wrapper call in a fork of the warm host, and ends it with its caller or at its time limit."""

import contextlib
import gc
import os
import select
import signal
import socket
from collections.abc import Callable
from dataclasses import dataclass

import call_time
import script
from awake_clock import TICK_SECONDS, AwakeClock

TIMED_OUT = 124


@dataclass
class Call:
    caller: socket.socket
    deadline: float


def status_of(wait_status: int) -> int:
    code = os.waitstatus_to_exitcode(wait_status)
    return code if code >= 0 else 128 - code


class ForkServer:
    def __init__(
        self, listener: socket.socket, command_pid: int | None, bridge_pid: int | None, call_seconds: float
    ) -> None:
        self.listener = listener
        self.command_pid = command_pid
        self.bridge_pid = bridge_pid
        self.call_seconds = call_seconds
        self.calls: dict[int, Call] = {}
        self.clock = AwakeClock()
        self.woken, self.waker = socket.socketpair()

    def serve(self, each_tick: Callable[[], None]) -> int:
        """Returns the command's exit status. With no command, it serves until its parent has gone."""
        parent = os.getppid()
        self.waker.setblocking(False)
        signal.set_wakeup_fd(self.waker.fileno())
        signal.signal(signal.SIGCHLD, lambda *_: None)
        # Otherwise each fork's first collection would copy every page of the heap.
        gc.freeze()
        while (status := self.collect()) is None and os.getppid() == parent:
            each_tick()
            callers = {call.caller: pid for pid, call in self.calls.items()}
            watched = [self.listener, self.woken, call_time.renewals, *callers]
            for ready in select.select(watched, [], [], TICK_SECONDS)[0]:
                if ready is self.listener:
                    self.begin(self.listener.accept()[0])
                elif ready is self.woken:
                    self.woken.recv(256)
                elif ready is call_time.renewals:
                    self.renew(call_time.renewals.recv(32))
                else:
                    self.cut_off(callers[ready], "")
            now = self.clock.now()
            for pid in [pid for pid, call in self.calls.items() if now > call.deadline]:
                unknown = (
                    "What it had done by then stands, and nothing was repeated: look at the page before you go on."
                )
                self.cut_off(pid, f"browser-use: the script was cut off after {self.call_seconds:g} s. {unknown}\n")
        for pid in list(self.calls):
            self.cut_off(pid, "browser-use: this task has ended.\n")
        if status is None and self.command_pid:
            os.kill(self.command_pid, signal.SIGTERM)
        return status or 0

    def begin(self, caller: socket.socket) -> None:
        streams: list[int] = []
        try:
            size, streams, _, _ = socket.recv_fds(caller, 4, 3)
            request = caller.recv(int.from_bytes(size, "big"), socket.MSG_WAITALL)
            pid = os.fork()
            if pid == 0:
                self.become(streams, request)
            os.setpgid(pid, pid)
            self.calls[pid] = Call(caller, self.clock.now() + self.call_seconds)
        except OSError:
            caller.close()
        for stream in streams:
            os.close(stream)

    def renew(self, pid: bytes) -> None:
        if pid.isdigit() and (call := self.calls.get(int(pid))):
            call.deadline = self.clock.now() + self.call_seconds

    def become(self, streams: list[int], request: bytes) -> None:
        status = 1
        try:
            os.setpgid(0, 0)
            signal.set_wakeup_fd(-1)
            signal.signal(signal.SIGCHLD, signal.SIG_DFL)
            for inherited in (self.listener, self.woken, self.waker, *(call.caller for call in self.calls.values())):
                inherited.close()
            for number, stream in enumerate(streams):
                os.dup2(stream, number)
                os.close(stream)
            status = script.run(request)
        finally:
            os._exit(status)

    def collect(self) -> int | None:
        with contextlib.suppress(ChildProcessError):
            while (ended := os.waitpid(-1, os.WNOHANG))[0]:
                pid, status = ended[0], status_of(ended[1])
                if pid == self.command_pid:
                    return status
                if pid == self.bridge_pid:
                    # An agent would go on asking its model until its time ran out.
                    os.write(2, b"shopmux: the process that links this task to the server was killed.\n")
                    return status
                self.answer(pid, status, "")
        return None

    def cut_off(self, pid: int, why: str) -> None:
        with contextlib.suppress(ProcessLookupError):
            os.killpg(pid, signal.SIGKILL)
        self.answer(pid, TIMED_OUT, why)

    def answer(self, pid: int, status: int, message: str) -> None:
        if call := self.calls.pop(pid, None):
            with call.caller, contextlib.suppress(OSError):
                call.caller.sendall(bytes([status]) + message.encode())
