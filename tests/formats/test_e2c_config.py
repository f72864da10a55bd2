import pytest

from e2par.e2c.config import E2cConfig, read_config
from e2par.errors import InputError


def test_defaults(saved, tmp_path):
    defaults = E2cConfig(tmp_path / "board.txt", tmp_path / "pieces.txt", 5, 30, 1, False, False, False, True)
    assert read_config(saved("# nothing\n")) == defaults


def test_all_nine_keys_as_windows_users_write_them(tmp_path):
    (tmp_path / "Data").mkdir()
    for name in ("Data/My Board.TXT", "pieces8.txt"):
        (tmp_path / name).write_text(name)
    lines = [
        r'BoardFile = ".\data\my board.txt"',
        r"piecefile=C:\E2C\pieces8.txt",
        "displayafter=30 # seconds",
        "resetafter=0",
        "showafter=60",
        "initialrandomise=TRUE",
        "displaypartial=true",
        "resetafterbacktrack=1",
        "shuffleTL=false",
        "initialrandomize=false",
    ]
    (tmp_path / "e2c.cfg").write_bytes("\r\n".join(lines).encode("utf-16"))
    notices = []
    config = read_config(tmp_path, notices.append)
    assert (config.boardfile.read_text(), config.piecefile.read_text()) == (
        "Data/My Board.TXT",
        "pieces8.txt",
    )
    assert config == E2cConfig(config.boardfile, config.piecefile, 30, 0, 60, True, True, True, False)
    assert len(notices) == 1
    assert "line 10" in notices[0]
    assert "did you mean initialrandomise" in notices[0]


@pytest.mark.parametrize(("text", "seconds"), [("0.5", 0.5), ("1e3", 1000), ("-1", 0), (".25", 0.25)])
def test_times_are_any_decimal_number(saved, text, seconds):
    config = read_config(saved(f"displayafter={text}\nresetafter={text}"))
    assert (config.displayafter, config.resetafter) == (seconds, seconds)


@pytest.mark.parametrize(("name", "code_page"), [("pièces.txt", "cp1252"), ("плитки.txt", "cp1251")])
def test_a_file_name_in_a_windows_code_page(saved, tmp_path, name, code_page):
    (tmp_path / name).touch()
    assert read_config(saved(f"piecefile={name}".encode(code_page))).piecefile == tmp_path / name


@pytest.mark.parametrize(
    "line",
    ["resetafter=1s", "showafter=1.5", "shuffleTL=maybe", "boardfile=", "words", "piecefile=" + "a/" * 501],
    ids=range(6),
)
def test_bad_values(saved, line):
    with pytest.raises(InputError, match="line 2"):
        read_config(saved(f"# first\n{line}"))
