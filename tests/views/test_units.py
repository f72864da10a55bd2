import pytest

from e2par.views.units import YEAR, count, duration, rate


@pytest.mark.parametrize(
    ("n", "text"),
    [
        (0, "0"),
        (0.0004, "4e-4"),
        (0.25, "0.25"),
        (999, "999"),
        (999.7, "1.00k"),
        (1000, "1.00k"),
        (45_678, "45.7k"),
        (999_999, "1.00M"),
        (1_234_567_890, "1.23G"),
        (2**64, "1.8e19"),
        (1.6e47, "1.6e47"),
        (float("inf"), "inf"),
    ],
)
def test_count(n, text):
    assert count(n) == text


@pytest.mark.parametrize(
    ("seconds", "text"),
    [
        (-3, "0 s"),
        (0.25, "0.25 s"),
        (4.2, "4 s"),
        (59.7, "1m 00s"),
        (125, "2m 05s"),
        (27_000, "7h 30m"),
        (76 * 3600, "3d 04h"),
        (12.3 * YEAR, "12 years"),
        (4321 * YEAR, "4,300 years"),
        (1e25 * YEAR, "1e25 years"),
        (float("inf"), "for ever"),
    ],
)
def test_duration(seconds, text):
    assert duration(seconds) == text


def test_rate():
    assert rate(412.3e6) == "412M/s"
