"""A loopback TCP relay that fails on request, to stand between a client and its server."""

import asyncio
import socket
import threading
from collections.abc import Coroutine
from dataclasses import dataclass
from typing import Self

from lab.ports import LOOPBACK, reserve_port


@dataclass(eq=False)
class _Link:
    silent: bool


class FaultProxy:
    """Relays from `port` inside a `with` block. Each fault is in force by the time its call returns."""

    def __init__(self, upstream_port: int, upstream_host: str = LOOPBACK) -> None:
        self.connections = 0  # accepted so far
        self._upstream = (upstream_host, upstream_port)
        self._links: set[_Link] = set()
        self._silence_new = False
        self._listener: socket.socket | None = None
        self._tasks: set[asyncio.Task[None]] = set()

    def __enter__(self) -> Self:
        self._reservation = reserve_port()
        self.port: int = self._reservation.getsockname()[1]
        self._loop = asyncio.new_event_loop()
        self._thread = threading.Thread(target=self._loop.run_forever, daemon=True)
        self._thread.start()
        self.heal()
        return self

    def __exit__(self, *_: object) -> None:
        self.refuse()
        self._loop.call_soon_threadsafe(self._loop.stop)
        self._thread.join()
        self._loop.close()
        self._reservation.close()

    def hang(self) -> None:
        """Present connections go silent for ever, as when a NAT forgets them. New ones work."""
        self._do(self._hang())

    def hang_all(self) -> None:
        """The same, and so does each connection that is made before `heal`."""
        self._do(self._admit(silently=True))

    def refuse(self) -> None:
        """Closes the present connections and refuses new ones until `heal`, as a dead server does."""
        self._do(self._refuse())

    def cut(self) -> None:
        """Closes the present connections."""
        self._do(self._cut())

    def heal(self) -> None:
        """New connections work again."""
        self._do(self._admit(silently=False))

    def _do(self, change: Coroutine[None, None, None]) -> None:
        asyncio.run_coroutine_threadsafe(change, self._loop).result()

    async def _hang(self) -> None:
        for link in self._links:
            link.silent = True

    async def _admit(self, *, silently: bool) -> None:
        self._silence_new = silently
        if silently:
            await self._hang()
        if self._listener is None:
            self._listener = socket.create_server((LOOPBACK, self.port))
            self._loop.add_reader(self._listener, self._accept, self._listener)

    async def _refuse(self) -> None:
        if self._listener is not None:
            self._loop.remove_reader(self._listener)
            self._listener.close()
            self._listener = None
        await self._cut()

    async def _cut(self) -> None:
        tasks = list(self._tasks)
        await asyncio.sleep(0)  # a task that is cancelled before its first step would not close its socket
        for task in tasks:
            task.cancel()
        await asyncio.gather(*tasks, return_exceptions=True)

    def _accept(self, listener: socket.socket) -> None:
        client = listener.accept()[0]
        self.connections += 1
        link = _Link(self._silence_new)
        self._links.add(link)
        task = self._loop.create_task(self._relay(link, client))
        self._tasks.add(task)
        task.add_done_callback(self._tasks.discard)

    async def _relay(self, link: _Link, client: socket.socket) -> None:
        with client, socket.socket() as server:
            try:
                for end in (client, server):
                    end.setblocking(False)
                    end.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
                if not link.silent:
                    await self._loop.sock_connect(server, self._upstream)
                    async with asyncio.TaskGroup() as both_ways:
                        both_ways.create_task(self._pump(link, client, server))
                        both_ways.create_task(self._pump(link, server, client))
            except* OSError:
                pass  # closing both ends passes the failure on
            finally:
                self._links.discard(link)
            if link.silent:
                await asyncio.Event().wait()  # not even a hang-up gets through

    async def _pump(self, link: _Link, source: socket.socket, sink: socket.socket) -> None:
        while (data := await self._loop.sock_recv(source, 1 << 16)) and not link.silent:
            await self._loop.sock_sendall(sink, data)
        if not link.silent:
            sink.shutdown(socket.SHUT_WR)
