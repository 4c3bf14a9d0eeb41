import pytest

from ccbench.board.names import benchmark_name, poses_as_project, skeleton, team_name
from ccbench.errors import UserError

CYRILLIC_O, CYRILLIC_S, FULL_WIDTH_C = "\u043e", "\u0441", "\uff23"


@pytest.mark.parametrize(
    "name",
    ["color lab", "Color-Lab", "CoIor_Lab", "C0lor Lab.", "Cölor Lab", f"C{CYRILLIC_O}lor Lab"],
)
def test_look_alikes_share_a_skeleton(name):
    assert skeleton(name) == skeleton("Color Lab")


def test_different_names_stay_apart():
    names = ["=1+1", "+1+1", "-1+1", "team 1", "team 2", "team 12", "色彩", "色温", "Свет", "Цвет"]
    assert len({skeleton(team_name(name)) for name in names}) == len(names)


@pytest.mark.parametrize(
    "name", ["CCBench", "cc-bench (official)", f"{CYRILLIC_S}cbench", f"{FULL_WIDTH_C}c*bench"]
)
def test_no_name_passes_for_the_project(name):
    assert poses_as_project(name)


@pytest.mark.parametrize(
    "name", ["", " ", None, 7, "a\u200bb", "a\u202eb", "a\0", "\u3164", "._-", "x" * 61, "\ud800"]
)
def test_a_name_that_cannot_be_seen_or_shown_is_refused(name):
    with pytest.raises(UserError):
        team_name(name)


@pytest.mark.parametrize("name", ["", "..", "a/b", "-x", "a b", "a\n", "x" * 65])
def test_a_benchmarks_name_is_safe_in_a_path(name):
    with pytest.raises(UserError):
        benchmark_name(name)
