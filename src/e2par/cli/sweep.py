"""e2par sweep"""

from dataclasses import replace
from typing import Any

from e2par import api
from e2par.cli.options import SEARCH, takes
from e2par.cli.puzzle_options import notice, reads_puzzle
from e2par.cli.watching import Watch
from e2par.methods.planning import settings_for
from e2par.puzzle.generate import stand_in
from e2par.puzzle.model import Puzzle
from e2par.search.options import declared
from e2par.search.settings import Settings
from e2par.search.trees import trees_of
from e2par.views.text import many

STAND_IN = "This is a generated stand-in. For the real tiles: e2par sweep FILE --goal score"


@reads_puzzle(optional=True)
@takes(*SEARCH, "corners")
def sweep(puzzle: Puzzle | None, options: dict[str, Any], as_json: bool) -> None:
    """Search every placement of the corner tiles, on all cores.

    With no PUZZLE it searches a generated 16x16 with Eternity II's colour counts. e2par does not ship the
    real tiles.

    \b
    Example:
      e2par sweep e2.txt --goal score --time 2h
    """
    if warning := symmetry_warning(puzzle or stand_in(), options):
        notice(warning)
    with Watch(options, note="" if puzzle else STAND_IN) as watch:
        watch.finish(api.sweep(puzzle or stand_in(), notify=notice, **watch.controls, **options), as_json)


def symmetry_warning(puzzle: Puzzle, options: dict[str, Any]) -> str:
    """Friends who split the corners by number would search turns of each other's placements."""
    if not options["corners"] or puzzle.clues:
        return ""
    given = {name: options[name] for name in declared(Settings) if name in options}
    settings = settings_for(puzzle, by_corner=True, **given)
    classes = {
        tree.id: tree.derived_from or tree.id for tree in trees_of(puzzle, replace(settings, corners=None))
    }
    ours = {classes[corner] for corner in options["corners"]}
    alike = [corner for corner in classes if classes[corner] in ours and corner not in options["corners"]]
    if not alike:
        return ""
    return (
        f"Warning: by symmetry, these placements cover {len(ours)} of the {len(set(classes.values()))} "
        f"classes, and so {many(len(alike), 'other placement')} too. A run of those would repeat this one's "
        "work. To share a search, use --shard."
    )
