"""Leads TCP connections to the proxy, below any HTTP library. retrylint makes each decision."""

from __future__ import annotations

import errno
import os

from retrylint_patching import after_import, quietly, replace

TYPE_CHECKING = False
if TYPE_CHECKING:
    from socket import socket
    from typing import Any

_LOOPBACK = "127.0.0.1"
_ROUTER = os.environ.get("RETRYLINT_HOOK_ROUTER", "")


def install() -> None:
    if _ROUTER:
        after_import("socket", _patch_socket)
        after_import("gevent.socket", _patch_socket)
        after_import("uvloop", _patch_uvloop)
        after_import("asyncio.proactor_events", _patch_proactor)


def _ask(verb: str, host: str | bytes, port: object = "") -> str:
    """Returns retrylint's answer, which is empty for "go ahead"."""
    import _socket  # Test tools and gevent replace the classes of socket, but not these.

    name = host if isinstance(host, bytes) else host.encode("ascii" if host.isascii() else "idna")
    link = _socket.socket(_socket.AF_INET, _socket.SOCK_STREAM)
    try:
        link.settimeout(30)
        link.connect((_LOOPBACK, int(_ROUTER)))
        link.sendall(b"%s %s %s\n" % (verb.encode(), name, str(port).encode()))
        return link.recv(256).decode().strip()
    finally:
        link.close()


def _resolved(host: object) -> object:
    return (host and quietly(_ask, "resolve", host)) or host


def _diverted_port(host: object, port: object) -> int | None:
    answer = quietly(_ask, "connect", host, port)
    if answer == "unreachable":
        raise OSError(errno.ENETUNREACH, os.strerror(errno.ENETUNREACH))
    return int(answer) if answer else None


def _diverted(sock: socket, address: object) -> object:
    import _socket

    is_tcp = sock.family in (_socket.AF_INET, _socket.AF_INET6) and sock.type == _socket.SOCK_STREAM
    port = _diverted_port(*address[:2]) if is_tcp and isinstance(address, tuple) and len(address) > 1 else None
    if port is None:
        return address
    if sock.family == _socket.AF_INET:
        return (_LOOPBACK, port)
    quietly(sock.setsockopt, _socket.IPPROTO_IPV6, _socket.IPV6_V6ONLY, 0)
    return ("::ffff:" + _LOOPBACK, port, 0, 0)


def _patch_socket(module: Any) -> None:
    real_connect, real_connect_ex = module.socket.connect, module.socket.connect_ex
    real_getaddrinfo, real_gethostbyname = module.getaddrinfo, module.gethostbyname

    def connect(self: socket, address: object) -> object:
        return real_connect(self, _diverted(self, address))

    def connect_ex(self: socket, address: object) -> object:
        try:
            address = _diverted(self, address)
        except OSError as error:
            return error.errno
        return real_connect_ex(self, address)

    def getaddrinfo(host: object, port: object, family: int = 0, type: int = 0, proto: int = 0, flags: int = 0) -> object:
        if not flags & module.AI_NUMERICHOST:
            host = _resolved(host)
        return real_getaddrinfo(host, port, family, type, proto, flags)

    def gethostbyname(host: object) -> object:
        return real_gethostbyname(_resolved(host))

    replace(module.socket, "connect", connect)
    replace(module.socket, "connect_ex", connect_ex)
    replace(module, "getaddrinfo", getaddrinfo)
    replace(module, "gethostbyname", gethostbyname)


def _patch_uvloop(module: Any) -> None:
    """uvloop resolves and connects in C."""
    real_getaddrinfo, real_create_connection = module.Loop.getaddrinfo, module.Loop.create_connection

    def getaddrinfo(self: object, host: object, *args: object, **options: object) -> object:
        return real_getaddrinfo(self, _resolved(host), *args, **options)

    async def create_connection(
        self: object, protocol_factory: object, host: object = None, port: object = None, **options: object
    ) -> object:
        diverted = host and _diverted_port(host, port)
        if diverted:
            if options.get("ssl") and options.get("server_hostname") is None:
                options["server_hostname"] = host
            host, port = _LOOPBACK, diverted
            options.update(family=0, local_addr=None)
        return await real_create_connection(self, protocol_factory, host, port, **options)

    replace(module.Loop, "getaddrinfo", getaddrinfo)
    replace(module.Loop, "create_connection", create_connection)


def _patch_proactor(module: Any) -> None:
    """On Windows, asyncio connects a socket without calling its connect."""
    real_sock_connect = module.BaseProactorEventLoop.sock_connect

    async def sock_connect(self: object, sock: socket, address: object) -> object:
        return await real_sock_connect(self, sock, _diverted(sock, address))

    replace(module.BaseProactorEventLoop, "sock_connect", sock_connect)
