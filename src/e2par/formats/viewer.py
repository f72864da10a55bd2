"""Links to Jef Bucas's board viewer, in which the community shares boards."""

import re
from collections.abc import Iterator, Sequence
from math import inf
from string import ascii_lowercase
from typing import TypeVar
from urllib.parse import quote, unquote

from e2par.errors import InputError
from e2par.formats.identify import EMPTY, RENUMBERED, identify, in_own_colours, strangers
from e2par.formats.source import Source, quoted
from e2par.puzzle.model import Board, Edges, Puzzle
from e2par.puzzle.official import recognise
from e2par.puzzle.soundness import as_board, check_form, range_fault
from e2par.puzzle.tiles import colour_counts, mirrored, recoloured

T = TypeVar("T")
MAX_LINKS = 1000
_MAX_MOTIF = 22
_LONGEST_LINK = 10_000
_LONGEST_NAME = 300  # of a puzzle
_LONGEST_WORD = 20  # of prose
_MOST_ENDINGS = 8  # that are tried for one link

# For the official set, e2rs's number for each of the letters a to w, by the link's motifs_order.
_MOTIFS = {
    "": (0, 1, 9, 17, 5, 13, 2, 10, 18, 6, 14, 3, 11, 19, 7, 15, 4, 12, 20, 8, 16, 21, 22),
    "jblackwood": tuple(range(23)),
    "marie": tuple(range(23)),
    "jef": (0, 8, 7, 6, 5, 4, 3, 2, 1, 16, 15, 14, 13, 12, 11, 10, 9, 22, 21, 20, 19, 18, 17),
}
_FIELD = re.compile(r"\b(board_(?:w|h|edges|pieces)|puzzle_size|motifs_order)=(\w*)", re.ASCII)


def viewer_link(puzzle: Puzzle, board: Board) -> str:
    """A link that shows the board, in the real tiles' patterns if they are the official set."""
    check_form(puzzle)
    board = as_board(board)
    for cause in filter(None, (range_fault(puzzle, clue) for clue in board)):
        raise InputError(f"a viewer link cannot show this board: {cause}")
    official = recognise(puzzle)
    letters = _dense(puzzle)
    if official:
        letters = {own: _MOTIFS[""].index(e2rs) for own, e2rs in official.colours.items()}
    if max(letters.values(), default=0) > _MAX_MOTIF:
        raise InputError(
            f"the viewer has motifs for {_MAX_MOTIF} colours, and this puzzle has {len(letters)}"
        )
    cells, numbers = [EMPTY] * len(puzzle.tiles), [0] * len(puzzle.tiles)
    for clue in board:
        cells[puzzle.cell(clue)] = recoloured(puzzle.edges(clue), letters)
        numbers[puzzle.cell(clue)] = clue.tile
    if official and official.mirrored:
        cells, numbers = _flipped([mirrored(edges) for edges in cells]), _flipped(numbers)
    link = (
        f"https://e2.bucas.name/#puzzle={quote(puzzle.name, safe='', errors='replace')}"
        f"&board_w={puzzle.columns}&board_h={puzzle.rows}"
        f"&board_edges={''.join(ascii_lowercase[colour] for edges in cells for colour in edges)}"
    )
    if official and not official.printed_order:  # readers would take the file's numbers for the real ones
        return link
    return f"{link}&board_pieces={''.join(f'{tile:03}' for tile in numbers)}"


def _dense(puzzle: Puzzle) -> dict[int, int]:
    """Colours past the viewer's motifs are renumbered 1, 2, 3 and so on. If none is, they all stay."""
    colours = sorted(colour_counts(puzzle.tiles))
    past = max(colours, default=0) > _MAX_MOTIF
    return {colour: rank for rank, colour in enumerate(colours, 1) if past}


def holds_link(text: str) -> bool:
    """Whether there is a link, other than in a comment on some other kind of board."""
    unwrapped = re.sub(r"(?m)^# .*|\r?\n(> ?)*", "", text)
    return bool(re.search("board_(edges|pieces)(=|%3[dD])", unwrapped))


def read_links(puzzle: Puzzle, source: Source) -> list[Board]:
    """A board for each link in a text."""
    lines = [(line, text) for line, text in source.lines() if not text.startswith("# ")]
    links = [(line, endings) for line, endings in _unwrapped(puzzle, lines) if holds_link(endings[-1])]
    if not links:
        raise source.error("the link is commented out")
    links = [(line, endings) for line, endings in links if "board_edges" in endings[-1]] or links
    if len(links) > MAX_LINKS:
        raise source.error(f"the file holds {len(links)} links; the limit is {MAX_LINKS}")
    return [_read_link(puzzle, source, line, _likeliest(puzzle, endings)) for line, endings in links]


def read_letters(puzzle: Puzzle, source: Source, line: int, letters: str) -> Board:
    """A link's board_edges alone. Their tiles show the order of motifs; ties go to the default."""
    orders = reversed(_MOTIFS) if recognise(puzzle) else [""]
    links = [f"board_edges={letters}&motifs_order={order}" for order in orders]
    return _read_link(puzzle, source, line, _likeliest(puzzle, links))


def _unwrapped(puzzle: Puzzle, lines: list[tuple[int, str]]) -> Iterator[tuple[int, list[str]]]:
    """The words, rejoined where mail or an editor may have wrapped a link, each with its line.

    Prose after a shortened link looks like more of its letters, so each comes in every length it may have.
    """
    start, endings = 0, [""]
    for line, word in ((line, word) for line, text in lines for word in text.lstrip("> ").split()):
        link = endings[-1]
        if not _continues(puzzle, link, word):
            yield start, endings
            start, endings = line, [word]
            continue
        start = start if "board_" in link else line
        doubtful = len(word) <= _LONGEST_WORD and not re.search("[&%=]", word)
        doubtful = doubtful and bool(re.search("board_edges=[a-z]+$", _last_field(link)))
        endings = [*(endings[:_MOST_ENDINGS] if doubtful else ()), link + word]
    yield start, endings


def _last_field(link: str) -> str:
    return unquote(link).rpartition("&")[2].rpartition("#")[2]


def _continues(puzzle: Puzzle, link: str, word: str) -> bool:
    """Whether the word can be the rest of the link's last field."""
    another = "://" in word or ("board_edges" in word and "board_edges" in link)
    if another or len(link) > _LONGEST_LINK or not re.search("[#?&%=]|board_", link):
        return False
    last, word = _last_field(link), unquote(word)
    if word.startswith("&") or re.search(r"%\w?$", last):
        return True
    if not (field := _FIELD.search(last)):  # a name that was cut, or a value that is not read
        return len(last) <= _LONGEST_NAME and not (last[-1:].isalnum() and _FIELD.match(word))
    more = re.match(r"\w+(?![\w=])", word)
    if not more or field.end() < len(last):
        return False
    name, value, cells = field[1], field[2] + more[0], len(puzzle.tiles)
    if name == "board_edges":
        return len(field[2]) < 4 * cells and bool(re.fullmatch("[a-z]+", value))
    if name == "board_pieces":
        return len(value) <= 3 * cells and value.isdigit()
    known = _MOTIFS if name == "motifs_order" else (str(puzzle.columns), str(puzzle.rows))
    return not field[2] or "&" in word or any(each.startswith(value) for each in known)


def _likeliest(puzzle: Puzzle, endings: list[str]) -> str:
    """The letters of a link spell the puzzle's tiles, and those of prose do not."""

    def merit(link: str) -> float:
        try:
            return sum(1 if clue.tile else -1 for clue in _read_link(puzzle, Source("", ""), 0, link))
        except InputError:
            return -inf

    return max(reversed(endings), key=merit) if len(endings) > 1 else endings[0]


def _read_link(puzzle: Puzzle, source: Source, line: int, link: str) -> Board:
    pairs = _FIELD.findall(unquote(link))
    fields, count = dict(pairs), len(puzzle.tiles)
    if len(fields) < len(set(pairs)):
        raise source.error("the link gives a field twice; put each link on a line of its own", line)
    size = fields.get("puzzle_size")
    shape = f"{fields.get('board_w', size or puzzle.columns)}x{fields.get('board_h', size or puzzle.rows)}"
    if shape != f"{puzzle.columns}x{puzzle.rows}":
        raise source.error(
            f"the link's board is {shape[:20]}, but the puzzle is {puzzle.columns}x{puzzle.rows}", line
        )
    letters, pieces = fields.get("board_edges", ""), fields.get("board_pieces", "")
    if stray := re.search("[^a-z]", letters):
        raise source.error(f"the link's board_edges must be letters a to z, not {quoted(stray[0])}", line)
    # A shortened link leaves out the empty cells at its end. Without a shape it could be a smaller board.
    if (
        0 < len(letters) < 4 * count
        and len(letters) % 4 == 0
        and (size or "board_w" in fields or count == 256)
    ):
        source.note(f"the link stops after {len(letters) // 4} cells")
        if len(pieces) * 4 >= len(letters) * 3:
            pieces = pieces.ljust(3 * count, "0")
        letters = letters.ljust(4 * count, "a")
    if len(letters) != 4 * count:
        raise source.error(f"the link's board_edges needs {4 * count} letters, not {len(letters)}", line)
    values = [ascii_lowercase.index(letter) for letter in letters]
    cells: list[Edges] = list(zip(values[::4], values[1::4], values[2::4], values[3::4], strict=True))

    if official := recognise(puzzle):  # no two tiles are alike, so their numbers are not needed
        order = fields.get("motifs_order", "")
        if order not in _MOTIFS:
            raise source.error(
                f"the link's motifs_order {quoted(order)} is not jblackwood, marie or jef", line
            )
        own = {e2rs: colour for colour, e2rs in official.colours.items()}
        colours = dict.fromkeys(range(26), -1) | {at: own[e2rs] for at, e2rs in enumerate(_MOTIFS[order])}
        cells = [recoloured(edges, colours) for edges in cells]
        cells, pieces = _flipped(list(map(mirrored, cells))) if official.mirrored else cells, ""
    if pieces and (len(pieces) != 3 * count or not pieces.isdigit()):
        raise source.error(f"the link's board_pieces needs {3 * count} digits, not {len(pieces)}", line)
    numbers = [int(pieces[at : at + 3]) for at in range(0, len(pieces), 3)]
    if not official and (dense := _dense(puzzle)):  # as e2par writes them; other tools keep the colours
        own = dict.fromkeys(range(1, 26), -1) | {rank: colour for colour, rank in dense.items()}
        restored = [recoloured(edges, own) for edges in cells]
        cells = min(restored, cells, key=lambda each: _misses(puzzle, each, numbers))
    if (renumbered := in_own_colours(puzzle, cells)) != cells:
        source.note(RENUMBERED)
    board = identify(puzzle, renumbered, numbers)
    if numbers and any(clue.tile != numbers[puzzle.cell(clue)] for clue in board):
        source.note("the link's tile numbers are not the tile file's, so tiles are known by their colours")
    return board


def _misses(puzzle: Puzzle, cells: Sequence[Edges], numbers: Sequence[int]) -> tuple[int, int]:
    """How many cells show none of the puzzle's tiles, and how many show another than the link numbers."""
    board = identify(puzzle, cells, numbers)
    others = sum(clue.tile != numbers[puzzle.cell(clue)] for clue in board) if numbers else 0
    return strangers(puzzle, cells), others


def _flipped(cells: Sequence[T]) -> list[T]:
    """The official board, left to right."""
    return [cells[cell ^ 15] for cell in range(len(cells))]
