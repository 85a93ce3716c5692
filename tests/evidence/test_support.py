import pytest

from tracker.evidence import support
from tracker.model.releases import Wheel


@pytest.mark.parametrize(
    ("tags", "pythons", "platforms"),
    [
        ("py2.py3-none-any", (), ["any"]),
        ("cp312-cp312-manylinux_2_17_x86_64.manylinux2014_x86_64", ("3.12",), ["linux-x86_64"]),
        ("2-cp311-none-macosx_11_0_universal2", ("3.11",), ["macos-arm64", "macos-x86_64"]),
        ("cp313-cp313t-win_amd64", ("3.13t",), ["windows-x86_64"]),
        ("cp37-cp37m-win32", ("3.7",), ["windows-x86"]),
        ("cp39.cp310-none-musllinux_1_2_aarch64", ("3.9", "3.10"), ["musllinux-aarch64"]),
        ("cp38-abi3-linux_armv7l", (), ["linux-armv7l"]),
        ("pp310-pypy310_pp73-win_amd64", (), ["windows-x86_64"]),
        ("broken", (), []),
    ],
)
def test_what_a_wheel_supports(tags, pythons, platforms):
    [listing] = support.listings([support.File("1.0.0", Wheel(filename=f"widget-1.0.0-{tags}.whl"))])
    assert (listing.pythons, sorted(listing.wheels)) == (pythons, platforms)
