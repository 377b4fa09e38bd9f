"""Changes a module when the program imports it, so that the hooks import nothing themselves."""

from __future__ import annotations

import sys

TYPE_CHECKING = False  # Importing typing would slow every start.
if TYPE_CHECKING:
    from collections.abc import Callable, Sequence
    from importlib.machinery import ModuleSpec
    from types import ModuleType
    from typing import Any

    Patch = Callable[[Any], None]

_patches: dict[str, list[Patch]] = {}


def after_import(name: str, patch: Patch) -> None:
    """Has patch called with the module, each time that it is loaded."""
    if not _patches:
        sys.meta_path.insert(0, _Finder())
    _patches.setdefault(name, []).append(patch)
    if name in sys.modules:
        quietly(patch, sys.modules[name])


def quietly(function: Callable[..., object], *args: object) -> Any:
    """Calls a part of a hook, whose failure must not become the program's."""
    try:
        return function(*args)
    except Exception:
        return None


def replace(owner: object, name: str, replacement: Callable[..., object]) -> None:
    """Puts a function in the place of another, whose name and signature it takes on."""
    from functools import update_wrapper

    setattr(owner, name, update_wrapper(replacement, getattr(owner, name)))


class _Finder:
    def __init__(self) -> None:
        self._finding: set[tuple[int, str]] = set()

    def find_spec(self, name: str, path: Sequence[str] | None, target: ModuleType | None = None) -> ModuleSpec | None:
        if name not in _patches:
            return None
        from _thread import get_ident

        # Another tool's finder may ask all the others in turn, as we do.
        search = (get_ident(), name)
        if search in self._finding:
            return None
        self._finding.add(search)
        try:
            for finder in sys.meta_path:
                spec = finder.find_spec(name, path, target) if hasattr(finder, "find_spec") else None
                if spec is not None:
                    if hasattr(spec.loader, "exec_module"):
                        spec.loader = _Loader(spec)  # type: ignore[assignment]
                    return spec
            return None
        finally:
            self._finding.discard(search)


class _Loader:
    """Stands in for a module's loader until the module has run."""

    def __init__(self, spec: ModuleSpec) -> None:
        self._spec = spec
        self._loader: Any = spec.loader

    def __getattr__(self, name: str) -> object:
        return getattr(self._loader, name)

    def exec_module(self, module: ModuleType) -> None:
        if self._spec.loader is self:  # type: ignore[comparison-overlap]
            self._spec.loader = module.__loader__ = self._loader
        self._loader.exec_module(module)
        for patch in _patches[self._spec.name]:
            quietly(patch, module)
