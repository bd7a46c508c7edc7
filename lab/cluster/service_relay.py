"""Stands in for kube-proxy, so that an API server never dials a Service's address on the host's network."""

import contextlib
import itertools
import json
import selectors
import socket
import socketserver
import threading
from collections.abc import Iterator
from pathlib import Path

from lab.ports import LOOPBACK


def _pump(one: socket.socket, other: socket.socket) -> None:
    with selectors.PollSelector() as selector:
        selector.register(one, selectors.EVENT_READ, (one, other))
        selector.register(other, selectors.EVENT_READ, (other, one))
        while True:
            for key, _ in selector.select():
                source, sink = key.data
                if not (data := source.recv(1 << 16)):
                    return
                sink.sendall(data)


class _Server(socketserver.ThreadingUnixStreamServer):
    daemon_threads = True
    request_queue_size = socket.SOMAXCONN  # Once it is full, the API server's call fails at once.


@contextlib.contextmanager
def service_relay(folder: Path, ports: list[int]) -> Iterator[str]:
    """Gives the API server's flag. Its connections to any Service go in turn to those of `ports` that answer."""
    turns = itertools.count()

    class Tunnel(socketserver.StreamRequestHandler):
        def handle(self) -> None:
            while self.rfile.readline().strip():
                pass
            endpoints = list(ports)
            first = next(turns) % max(len(endpoints), 1)
            for port in endpoints[first:] + endpoints[:first]:
                with contextlib.suppress(OSError), socket.create_connection((LOOPBACK, port)) as endpoint:
                    endpoint.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
                    self.wfile.write(b"HTTP/1.1 200 OK\r\n\r\n")
                    with contextlib.suppress(OSError):
                        _pump(self.connection, endpoint)
                    return

    address = str(folder / "services.sock")
    connection = {"proxyProtocol": "HTTPConnect", "transport": {"uds": {"udsName": address}}}
    header = {"apiVersion": "apiserver.k8s.io/v1beta1", "kind": "EgressSelectorConfiguration"}
    configuration = folder / "egress.json"
    configuration.write_text(
        json.dumps({**header, "egressSelections": [{"name": "cluster", "connection": connection}]})
    )
    with _Server(address, Tunnel) as server:
        threading.Thread(target=server.serve_forever, args=(0.1,), daemon=True).start()
        try:
            yield f"--egress-selector-config-file={configuration}"
        finally:
            server.shutdown()
