"""Makes a library that has a built-in path to the system's certificates read SSL_CERT_FILE, as the others do."""

from __future__ import annotations

import os

from retrylint_patching import after_import

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

_SYSTEM_BUNDLE = "/etc/ssl/certs/ca-certificates.crt"


def install() -> None:
    after_import("urllib3.connectionpool", _patch_urllib3)


def _patch_urllib3(module: Any) -> None:
    """Debian's urllib3 has the path as a default. One that the program gives is left alone."""
    constructor = module.HTTPSConnectionPool.__init__
    ours = os.environ["SSL_CERT_FILE"]
    constructor.__defaults__ = tuple(ours if default == _SYSTEM_BUNDLE else default for default in constructor.__defaults__)
