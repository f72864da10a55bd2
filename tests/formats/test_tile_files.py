import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from e2par import load_puzzle
from e2par.errors import InputError
from e2par.formats.e2rs import tiles_text
from e2par.puzzle.generate import generate, stand_in
from e2par.puzzle.tiles import colour_counts, mirrored, recoloured

PUZZLE, _ = generate(6, 4, seed=3)


def listing(form, grey=0, first=1):
    """The tiles a line each. `i` is the tile's number and `t` its E2C type."""
    return "".join(
        form.format(i=i, t=2 - edges.count(0), **{k: c or grey for k, c in zip("nesw", edges, strict=True)})
        + "\n"
        for i, edges in enumerate(PUZZLE.tiles, first)
    )


def sorted_as_text(text):
    return "".join(sorted(text.splitlines(keepends=True)))


def with_line(text, number, line):
    lines = text.splitlines()
    lines[number - 1] = line
    return "\n".join(lines)


SPACES, COMMAS = listing("{n} {e} {s} {w}"), listing("{n},{e},{s},{w}")
NUMBERED = listing("{i},{n},{e},{s},{w}")
DIALECTS = {
    "no shape": SPACES,
    "initials, anticlockwise": "id,T,L,B,R\n" + listing("{i},{n},{w},{s},{e}"),
    "initials from the left": "L U R D\n" + listing("{w} {n} {e} {s}"),
    "pandas": ",0,1,2,3\n" + listing("{i},{n},{e},{s},{w}", first=0),
    "tabs, blanks and a shape": "6\t4\t\t\n" + listing("{n}\t{e}\t{s}\t{w}\t\t", grey=""),
    "tabs, trimmed": re.sub("\t+\n", "\n", listing("{i}\t{n}\t{e}\t{s}\t{w}", grey="")),
    "tabs that align": "N\tE\tS\tW\n" + listing("{n}\t{e}\t{s}\t{w}").replace("\t", "\t\t", 1),
    "shape 6x4": "6x4\n" + SPACES,
    "shape on two lines": "6\n4\n" + SPACES,
    "count": "24\n" + SPACES,
    "colour counts": "6 4\n7\n" + SPACES,
    "shape and colour counts": "6 4 2 5\n" + SPACES,
    "padded shape": "6,4,,\n" + COMMAS + ",,,\n",
    "comments": "# a\nc b 1 2 3 colours\n\n" + listing("{n} {e} {s} {w} # {i}\n"),
    "titles": "My 6 by 4 puzzle with 24 tiles\nExported 2024-01-05 12:30:00\n" + SPACES + "End\n",
    "aligned tabs": listing("\t{n}\t\t{e}\t{s}\t{w}\t"),
    "semicolons": "sep=;\n" + listing("{n};{e};{s};{w};"),
    "quoted": listing('"{n}", "{e}", "{s}", "{w}"'),
    "quoted lines": listing('"{n},{e},{s},{w}"'),
    "source code": "tiles = [\n" + listing("  ({n}, {e}, {s}, {w}),") + "]\n",
    "markdown": "| id | N | E | S | W |\n|---|---|---|---|---|\n"
    + listing("| {i} | {n} | {e} | {s} | {w} |"),
    "floats": listing("{n}.0 {e:.18e} {s} {w}"),
    "numbered": sorted_as_text(NUMBERED),
    "numbered last": sorted_as_text(listing("{n},{e},{s},{w},{i}")),
    "numbered from 0": listing("{i} {n} {e} {s} {w}", first=0),
    "labelled": sorted_as_text(listing("Tile {i}: {n}, {e}, {s}, {w}")),
    "e2c": sorted_as_text(listing("{i},{t},{n},{e},{s},{w}")),
    "type last": listing("{i} {n} {e} {s} {w} {t}"),
    "count, then shape": "24\n6 4\n" + SPACES,
    "words beside": listing("{i},piece,{n},{e},{s},{w},checked"),
    "empty columns": listing(",{n},{e},,{s},{w}"),
    "header": "Piece No.,Left,Top,Right,Bottom,Weight\n" + sorted_as_text(listing("{i},{w},{n},{e},{s},{t}")),
    "header over spaces": "tile number top left bottom right\n" + listing("{i} {n} {w} {s} {e}"),
    "unknown header": "Side 1,Side 2,Side 3,Side 4\n" + COMMAS,
    "NSWE": listing("{n} {s} {w} {e}"),
    "empty grey": listing("{n},{e},{s},{w}", grey=""),
    "empty grey, tabs": "6\t4\t\t\n" + listing("{n}\t{e}\t{s}\t{w}", grey=""),
    "empty grey, numbered": "6,4,2,5,\n" + listing("{i},{n},{e},{s},{w}", grey=""),
    "empty grey, trimmed": re.sub(",+\n", "\n", listing("{i},{n},{e},{s},{w}", grey="")),
    "grey -1": listing("{n} {e} {s} {w}", grey=-1),
    "grey 999": listing("{n} {s} {w} {e}", grey=999),
    "binary": listing("{n:08b},{e:08b},{s:08b},{w:08b}", grey=255),
    "letters": "".join("".join("abcdefgh"[colour] for colour in edges) + "\n" for edges in PUZZLE.tiles),
    "letters under a title": "tile list\nN E S W\n"
    + listing("{n}{e}{s}{w}").translate(str.maketrans("01234567", "abcdefgh")),
    "CRLF and BOM": "\ufeff" + SPACES.replace("\n", "\r\n") + "\x1a",
    "CR": SPACES.replace("\n", "\r"),
    "UTF-16": SPACES.encode("utf-16"),
    "UTF-16, big-endian": f"\ufeff{SPACES}".encode("utf-16-be"),
    "cp1252": ("Pièces\n" + SPACES.replace(" ", "\xa0")).encode("cp1252"),
}


@pytest.mark.parametrize("dialect", DIALECTS)
def test_every_dialect_gives_the_same_puzzle_and_one_notice_at_most(saved, dialect):
    notices = []
    assert load_puzzle(saved(DIALECTS[dialect]), notify=notices.append) == PUZZLE
    assert len(notices) <= 1


def test_the_notice_states_what_was_inferred(saved):
    notices = []
    load_puzzle(saved(tiles_text(PUZZLE)), notify=notices.append)
    assert notices == []
    load_puzzle(saved("Title\n" + listing("{i} {n} {s} {w} {e}", grey=99)), notify=notices.append)
    for inference in ("line 1", "numbers the tiles", "N S W E", "grey is 99", "6x4"):
        assert inference in notices[0]


def test_0_can_be_a_colour(saved):
    swapped = [recoloured(edges, {0: 7, 7: 0}) for edges in PUZZLE.tiles]
    assert load_puzzle(saved("\n".join(" ".join(map(str, edges)) for edges in swapped))) == PUZZLE


def test_flags_settle_what_the_file_cannot(saved):
    assert load_puzzle(saved(SPACES), sides="nwse").tiles == tuple(map(mirrored, PUZZLE.tiles))
    assert load_puzzle(saved(SPACES), size="4x6").columns == 4
    assert load_puzzle(saved(listing("{n} {e} {w} {s}")), sides="NEWS") == PUZZLE
    assert load_puzzle(saved("6 4\n1\n1 1 1 1\n" + SPACES), skip_lines=3) == PUZZLE
    with pytest.raises(InputError, match="--size"):
        load_puzzle(saved(SPACES), size="5x5")
    with pytest.raises(InputError):
        load_puzzle(saved(listing("{n} {e} {s} {w}", grey=99)), grey=0)


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("", "empty"),
        ("# nothing\n", "no tiles"),
        (b"\x89PNG\r\n\x1a\n\0\0", "binary"),
        (SPACES.encode("utf-16-le"), "save it as CSV or text, in UTF-8"),
        (b"PK\x03\x04", "workbook"),
        ("0 0 1 1\n" * 200_000, "too large"),
        ("0 0 1 1\n" * 289, "limit is 256"),
        (with_line(SPACES, 1, "1 2 O 0"), "line 1: 'O'"),
        (with_line(COMMAS, 5, "1,2,3,2.5"), "line 5: '2.5'"),
        (with_line(COMMAS, 5, "#N/A,2,3,2"), "line 5: '#N/A'"),
        (with_line(COMMAS, 5, "n/a,n/a,n/a,n/a"), "line 5: 'n/a'"),
        (with_line(SPACES, 5, "1 2 3"), "line 5: expected 4 numbers"),
        (with_line(SPACES, 5, "1 2 3 4 5"), "line 5: expected 4 numbers"),
        (with_line(SPACES, 5, "1 2 3 \x1b[2J"), r"line 5: .*\\x1b"),
        ("6 4\n" + COMMAS.replace("7", "", 1), r"line \d+: a field is empty"),
        (SPACES.replace("7", "300"), r"line \d+: .*0 to 255"),
        (SPACES.replace("7", "8", 1), "one short .* unsolvable: colours 7 and 8"),
        ("6 4\n" + SPACES.replace("7", "8", 1), r"line \d+: unsolvable: colours 7 and 8"),
        (listing("{i} {n} {e} {s}"), "only three sides"),
        (("1 " * 4000 + "\n") * 9, "too many fields"),
        ("5 5\n" + SPACES, "line 1: .* needs 25 tiles, but the file has 24"),
        ("6 4\n1\n1 1 1 1\n" + SPACES, "--skip-lines 3"),
        ("6 4\n" + SPACES + SPACES.splitlines()[-1], "line 26 repeats line 25"),
        ("2\n1 0 1 0\n2 0 1 0\n2 0 0 1\n2 0 0 2\n", "lines 2 and 3 .* give --sides NSWE"),
        (SPACES.split("\n", 1)[1], "23 tiles"),
        (tiles_text(stand_in()).split("\n", 1)[1].rsplit("\n", 2)[0], "one short of a 16x16"),
        (NUMBERED.replace("\n9,", "\n8,"), "line 9: tile number 8 is on line 8 too"),
        (NUMBERED.replace("\n9,", "\n90,"), "line 9: .* no tile 9"),
        (listing("{n} {e} {w} {s}"), "--sides NEWS or --sides NWES"),
        (listing("{i} {n} {e} {s} {w} {i}"), "header row"),
    ],
    ids=lambda value: str(value)[:30].encode("unicode_escape").decode(),
)
def test_bad_files_are_refused_with_the_cause(saved, content, cause):
    path = saved(content)
    with pytest.raises(InputError, match=f"{path.name}.*{cause}"):
        load_puzzle(path)


def test_an_unbalanced_rim_is_not_explained_away(saved):
    for seed in range(20):
        tiles = list(generate(4, 4, seed=seed, frame_colours=4)[0].tiles)
        flip = next(i for i, edges in enumerate(tiles) if edges.count(0) == 1 and len(set(edges)) == 4)
        tiles[flip] = mirrored(tiles[flip])
        with pytest.raises(InputError, match="rim is unbalanced"):
            load_puzzle(saved("4\n" + "\n".join(" ".join(map(str, edges)) for edges in tiles)))


def test_a_typo_is_traced_to_its_line_whatever_the_tiles_order(saved):
    north, east, south, _ = PUZZLE.tiles[9]
    lines = with_line(NUMBERED, 10, f"10,{north},{east},{south},99").splitlines()
    path, notices = saved("\n".join(["6 4", *reversed(lines)])), []
    with pytest.raises(InputError, match=r"line 16: unsolvable: colours . and 99"):
        load_puzzle(path)
    load_puzzle(path, allow_unsolvable=True, notify=notices.append)
    assert "mistyped tile on line 16 " in notices[0]


def test_a_padded_shape_line_above_a_strip_with_blanks_for_grey(saved):
    strip, _ = generate(8, 2, seed=1)
    lines = [",".join(str(value or "") for value in (n, *edges)) for n, edges in enumerate(strip.tiles, 1)]
    assert load_puzzle(saved("\n".join(["8,2,,,", *lines]))) == strip


def test_missing_files_and_folders(tmp_path):
    for path in (tmp_path / "none", tmp_path, "a\0b"):
        with pytest.raises(InputError, match="cannot be read"):
            load_puzzle(path)


@settings(max_examples=150)
@given(st.integers(2, 6), st.integers(2, 6), st.integers(0, 999), st.integers(1, 4), st.data())
def test_any_shape_and_numbering_comes_back(tmp_path_factory, columns, rows, seed, colours, data):
    puzzle, _ = generate(columns, rows, seed=seed, frame_colours=colours, inner_colours=colours)
    numbers = st.sampled_from([1, 2, 3, 4, 10, 11, 100, 101, 255])
    new = data.draw(st.lists(numbers, min_size=8, max_size=8))  # frame and inner colours may merge
    renumbering = dict(zip(colour_counts(puzzle.tiles), new, strict=False))
    puzzle = type(puzzle)(columns, rows, tuple(recoloured(edges, renumbering) for edges in puzzle.tiles))
    path = tmp_path_factory.getbasetemp() / "round-trip.txt"
    path.write_text(tiles_text(puzzle).replace(" ", data.draw(st.sampled_from(" ,\t"))))
    assert load_puzzle(path) == puzzle
