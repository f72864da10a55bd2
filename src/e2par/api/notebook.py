"""Results are plain values that know nothing of the views. A notebook's way to show them is attached here."""

from importlib import import_module


def show_in_notebooks(kind: type, module: str, function: str) -> None:
    """The view is loaded only when a notebook asks."""

    def html(result: object) -> str:
        return str(getattr(import_module(f"e2par.views.{module}"), function)(result))

    kind._repr_html_ = html  # type: ignore[attr-defined]
