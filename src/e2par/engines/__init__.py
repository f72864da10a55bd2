"""What searches: the protocol, and a folder for each engine."""

from importlib import import_module

from e2par.engines.protocol import Engine


def engine_named(name: str) -> Engine:
    """That of a folder here, or of any module by its full name."""
    engine: Engine = import_module(name if "." in name else f"{__name__}.{name}.engine").ENGINE
    return engine


def engine_versions() -> dict[str, int]:
    from importlib.util import find_spec
    from pkgutil import iter_modules

    folders = (each.name for each in iter_modules(__path__) if each.ispkg)
    return {name: engine_named(name).version for name in folders if find_spec(f"{__name__}.{name}.engine")}
