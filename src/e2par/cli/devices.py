"""`e2par devices`."""

import json
from typing import Annotated

import typer

from e2par.engines.opencl import list_devices
from e2par.views.text import aligned, plain


def devices(
    as_json: Annotated[bool, typer.Option("--json", help="Print one JSON object.")] = False,
) -> None:
    """List the OpenCL devices, with the numbers that --device takes.

    \b
    Example:
      e2par devices
    """
    found = list_devices()
    rows = [
        [
            *(str(d.id), d.kind, f"{d.memory / 2**30:.1f} GB" if d.memory else "shared"),
            plain(d.driver),
            plain(d.name) + ("" if d.same_as is None else f" (--gpu takes this for device {d.same_as})"),
        ]
        for d in found
    ]
    table = aligned(["device", "kind", "memory", "driver", "name"], rows, ("driver", "name"))
    print(json.dumps({"devices": [device._asdict() for device in found]}) if as_json else table)
