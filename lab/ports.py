"""Loopback ports that stay ours while their server is down."""

import socket

LOOPBACK = "127.0.0.1"


def reserve_port() -> socket.socket:
    """A socket that holds a free port without listening on it.

    The kernel gives the port to nobody else and refuses connections to it, yet a server with SO_REUSEADDR can bind it.
    """
    holder = socket.socket()
    holder.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
    holder.bind((LOOPBACK, 0))
    return holder
