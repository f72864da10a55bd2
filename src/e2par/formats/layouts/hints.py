"""The `hints` of a JSON puzzle, or a bare list of them."""

from e2par.formats.json_set import HINTS, hint_entries, parse
from e2par.formats.readings import Reading, Request, exact


def read(request: Request) -> list[Reading]:
    document = parse(request.source)
    if document is None:
        return []
    entries = hint_entries(request.source, document)
    if not entries:
        raise request.source.error("the file has no hints")
    return exact(request, [(entry.line, HINTS.clue(request.puzzle, entry)) for entry in entries])
