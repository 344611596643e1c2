"""The archive for Windows has what its users need."""

import dataclasses
import subprocess
import zipfile

import pytest
from systems import BUILT, ROOT


@pytest.mark.parametrize("system", ["windows"], indirect=True)
def test_the_archive_is_whole_and_runs(system, db, tmp_path):
    options = ["--system=windows-x86_64", "--profile=dev", "--program", BUILT / "crownhead"]
    archive = subprocess.check_output([ROOT / "scripts/release", tmp_path, *options], text=True)
    zipfile.ZipFile(archive.strip()).extractall(tmp_path / "unpacked")
    [top] = (tmp_path / "unpacked").iterdir()
    for name in ["lib/crownhead_checkerboard.txt", "include/egdb64.h", "include/crownhead.h"]:
        assert (top / name).is_file()
    assert "crownhead" in (top / "completions/_crownhead.ps1").read_text()
    assert "Meta Platforms" in (top / "LICENSE-THIRD-PARTY").read_text()
    assert dataclasses.replace(system, built=top).json(db, "query W:WK7:BK16")["value"] == "draw"
    # Nothing needs a library of the compiler's, which a user's machine would lack.
    for name in ["crownhead.exe", "lib/egdb64.dll", "lib/crownhead_checkerboard.dll"]:
        headers = subprocess.check_output(["x86_64-w64-mingw32-objdump", "-p", top / name])
        assert b"DLL Name: " in headers
        assert b"DLL Name: lib" not in headers
