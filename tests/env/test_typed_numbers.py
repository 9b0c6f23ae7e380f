"""A typed number is read one way everywhere, and one that could be misread is refused."""

import pytest

from hearts_app.cli import main
from hearts_env import HeartsError
from hearts_env.support.options import optional, real, whole

WHOLE, REAL = optional(whole(-(10**9), 10**9)), real(0, 10**9)


def read(kind, text):
    return kind.parse("deals", kind.from_text(text))


@pytest.mark.parametrize(
    "text", ["2000", "2e3", "2E+3", "2.000e3", "2_000", " 2000.0 ", "2000.000"]
)
def test_a_number_has_several_spellings(text):
    assert read(WHOLE, text) == read(REAL, text) == 2000
    assert type(read(WHOLE, text)) is int


@pytest.mark.parametrize(
    ("text", "fix"),
    [("2.000", "2000"), ("2,500", "2500"), ("-2.500", "-2500"), ("1.000.000", "1000000")],
)
def test_a_whole_number_with_grouped_digits_is_refused(text, fix):
    with pytest.raises(HeartsError, match=f"deals cannot be '{text}'.* as in {fix}[.]"):
        read(WHOLE, text)


def test_a_fraction_takes_a_point():
    assert read(REAL, "2.500") == 2.5
    with pytest.raises(HeartsError, match=r"cannot be '0,1'.*0\.25"):
        read(REAL, "0,1")


@pytest.mark.parametrize(
    "command",
    [
        "tournament duck random --deals 2.000",
        "tournament duck random --matches 1 --rule target=2.000",
        "analyse --hand 2C --worlds 2.000",
        "analyse --hand 2C --totals 2.000,0,0,0",
    ],
)
def test_commands_name_the_value_and_the_fix(command, capsys):
    assert main(command.split()) == 2
    error = capsys.readouterr().err
    assert ("'2.000'" in error, "as in 2000." in error) == (True, True)
