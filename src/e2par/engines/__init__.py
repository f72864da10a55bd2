"""What searches: the protocol, and a folder for each engine."""

from importlib import import_module
from typing import TYPE_CHECKING

from e2par.engines.protocol import Engine

if TYPE_CHECKING:  # a worker has no use for it
    from e2par.search.settings import Settings

ENGINES = {
    ("solve", "core"): "batch",
    ("solve", "device"): "gpu",
    ("score", "core"): "beam",
    ("score", "device"): "gpu_beam",
    ("improve", "core"): "improve",
}
"""The folder of the engine that serves each task on each kind of worker."""


def engine_named(name: str) -> Engine:
    engine: Engine = import_module(f"{__name__}.{name}.engine").ENGINE
    return engine


def engine_for(settings: "Settings", on_device: bool = False) -> Engine | None:
    name = ENGINES.get((settings.task, "device" if on_device else "core"))
    return engine_named(name) if name else None


def engine_versions() -> dict[str, int]:
    return {name: engine_named(name).version for name in ENGINES.values()}
