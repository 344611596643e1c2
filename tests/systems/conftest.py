"""Each test runs on every system, with tables that were built on Linux."""

import shutil
import subprocess
from pathlib import Path

import pytest
from hosting import Host
from systems import LINUX, SYSTEMS, WINDOWS


@pytest.fixture(scope="session")
def wine(tmp_path_factory):
    prefix = tmp_path_factory.mktemp("wine")
    WINDOWS.environment["WINEPREFIX"] = str(prefix)
    # Wine's services outlive the program that starts them, and would hold its pipes open.
    quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    server = {"WINEPREFIX": str(prefix)}
    subprocess.check_call([shutil.which("wineserver"), "--persistent=600"], env=server, **quiet)
    assert WINDOWS.start("wineboot", **quiet).wait() == 0
    missing = prefix / "drive_c/windows/system32/bcryptprimitives.dll"
    if not missing.exists():
        WINDOWS.compile("random.c", missing, "-shared", "-ladvapi32")
    yield prefix
    subprocess.call([shutil.which("wineserver"), "--kill"], env=server)
    shutil.rmtree(prefix, ignore_errors=True)


@pytest.fixture(scope="session", params=SYSTEMS)
def system(request):
    if request.param == "windows":
        request.getfixturevalue("wine")
    return SYSTEMS[request.param]


@pytest.fixture(autouse=True)
def settings(system, tmp_path, monkeypatch):
    """The user's folder of settings, which starts without crownhead's."""
    folder = tmp_path / "settings"
    monkeypatch.setenv("XDG_CONFIG_HOME", str(folder))
    monkeypatch.setenv("XDG_DATA_HOME", str(tmp_path / "data"))
    monkeypatch.delenv("CROWNHEAD_DB", raising=False)
    if system.is_windows:
        [folder] = Path(system.environment["WINEPREFIX"]).glob("drive_c/users/*/AppData/Roaming")
        shutil.rmtree(folder / "crownhead", ignore_errors=True)
    return folder / "crownhead"


@pytest.fixture(scope="session")
def db(tmp_path_factory):
    """English tables of 6 pieces and Italian ones of 4, where a path needs more than ASCII."""
    directory = tmp_path_factory.mktemp("tables") / "Zoë's tables"
    LINUX.run(directory, "generate --pieces 6")
    LINUX.run(directory, "generate --pieces 4 --variant italian")
    return directory


@pytest.fixture(scope="session")
def host_program(system, tmp_path_factory):
    program = tmp_path_factory.mktemp("host") / "host.exe"
    system.compile("host.c", program, *([] if system.is_windows else ["-ldl", "-pthread"]))
    return program


@pytest.fixture
def host(system, host_program):
    started = Host(system, host_program)
    yield started
    started.close()
