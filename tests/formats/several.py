from e2par.inputs.resolve import resolve


def load_boards(puzzle, path_or_link, **keywords):
    """Every board in a file, as `check` reads them."""
    return resolve(puzzle, path_or_link, keywords, several=True)[1]
