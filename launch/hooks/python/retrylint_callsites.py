"""Tells retrylint which lines send each request. The request itself is left as it is."""

from __future__ import annotations

import os
import sys

import retrylint_frames
from retrylint_patching import after_import, quietly, replace

TYPE_CHECKING = False
if TYPE_CHECKING:
    from types import FrameType
    from typing import Any

_NOTES = os.environ.get("RETRYLINT_HOOK_NOTES", "")


def install() -> None:
    """Hooks each library where one attempt meets its socket, below any retry loop."""
    if not _NOTES:
        return
    retrylint_frames.install()
    after_import("http.client", _patch_http_client)
    after_import("ssl", _patch_ssl)
    after_import("aiohttp.http_writer", _patch_aiohttp)
    for package in ("httpcore", "httpcore2"):
        for module, name in (("http11", "HTTP11Connection"), ("http2", "HTTP2Connection")):
            _watch_httpcore(package, module, name)


def _note(address: tuple[str, int], method: str, target: str) -> None:
    if not target.startswith("/") and "://" in target:  # A proxy is sent the whole URL.
        target = "/" + target.split("://", 1)[1].partition("/")[2]
    test = os.environ.get("PYTEST_CURRENT_TEST", "").rpartition(" (")[0]
    fields: list[object] = [address[1], method, len(target), _retrier(), test]
    for file, line in retrylint_frames.own_frames():
        fields += [file, line, 0]
    _write(fields)


def _write(fields: list[object]) -> None:
    note = "\t".join(str(field).replace("\t", " ").replace("\n", " ") for field in fields) + "\n"
    notes = os.open(_NOTES, os.O_WRONLY | os.O_APPEND | getattr(os, "O_BINARY", 0))
    try:
        os.write(notes, note.encode("utf-8", "replace"))
    finally:
        os.close(notes)


def _retrier() -> str:
    """urllib3 retries by calling its pool's urlopen again from within."""
    depth = 0
    frame: FrameType | None = sys._getframe()
    while frame is not None:
        depth += frame.f_code.co_name == "urlopen" and frame.f_code.co_filename.endswith("connectionpool.py")
        frame = frame.f_back
    return "urllib3" if depth > 1 else ""


def _note_request_line(address: tuple[str, int], line: str) -> None:
    method, target, version = line.split(" ")
    if version.startswith("HTTP/") and method != "CONNECT":
        _note(address, method, target)


def _patch_http_client(module: Any) -> None:
    real_putrequest, real_send = module.HTTPConnection.putrequest, module.HTTPConnection.send

    def putrequest(self: Any, *args: object, **options: object) -> object:
        result = real_putrequest(self, *args, **options)
        quietly(lambda: setattr(self, "_retrylint_line", self._buffer[0].decode("latin-1")))
        return result

    def send(self: Any, data: object) -> object:
        line = vars(self).pop("_retrylint_line", None)
        if line is not None:
            if self.sock is None and self.auto_open:
                self.connect()  # As send is about to, and we need the socket's port.
            quietly(lambda: _note_request_line(self.sock.getsockname(), line))
        return real_send(self, data)

    replace(module.HTTPConnection, "putrequest", putrequest)
    replace(module.HTTPConnection, "send", send)


def _patch_ssl(module: Any) -> None:
    """asyncio hangs up on a certificate that it distrusts without a word, as it would on a spare connection."""
    real_do_handshake = module.SSLObject.do_handshake

    def do_handshake(self: Any) -> object:
        try:
            return real_do_handshake(self)
        except module.SSLCertVerificationError:
            quietly(_write, ["rejected", self.server_hostname])
            raise

    replace(module.SSLObject, "do_handshake", do_handshake)


def _patch_aiohttp(module: Any) -> None:
    real_write_headers = module.StreamWriter.write_headers

    def note(writer: Any, line: str) -> None:
        _note_request_line(writer.transport.get_extra_info("sockname"), line)

    async def write_headers(self: object, status_line: str, *args: object, **options: object) -> object:
        quietly(note, self, status_line)
        return await real_write_headers(self, status_line, *args, **options)

    replace(module.StreamWriter, "write_headers", write_headers)


def _note_httpcore(connection: Any, request: Any) -> None:
    if request.method != b"CONNECT":
        address = connection._network_stream.get_extra_info("client_addr")
        _note(address, request.method.decode(), request.url.target.decode("latin-1"))


def _watch_httpcore(package: str, module_name: str, class_name: str) -> None:
    def patch_sync(module: object) -> None:
        connection_class = getattr(module, class_name)
        real_handle = connection_class.handle_request

        def handle_request(self: object, request: object) -> object:
            quietly(_note_httpcore, self, request)
            return real_handle(self, request)

        replace(connection_class, "handle_request", handle_request)

    def patch_async(module: object) -> None:
        connection_class = getattr(module, "Async" + class_name)
        real_handle = connection_class.handle_async_request

        async def handle_async_request(self: object, request: object) -> object:
            quietly(_note_httpcore, self, request)
            return await real_handle(self, request)

        replace(connection_class, "handle_async_request", handle_async_request)

    after_import(f"{package}._sync.{module_name}", patch_sync)
    after_import(f"{package}._async.{module_name}", patch_async)
