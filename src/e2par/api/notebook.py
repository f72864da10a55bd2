"""Results are plain values that know nothing of the views. A notebook's way to show them is attached here."""

from importlib import import_module


def show_in_notebooks(kind: type, function: str) -> None:
    """The view is loaded only when a notebook asks."""

    def html(result: object) -> str:
        return str(getattr(import_module("e2par.views.notebook"), function)(result))

    kind._repr_html_ = html  # type: ignore[attr-defined]
