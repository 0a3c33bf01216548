import plistlib
import sys
from pathlib import Path

import pytest

from paribus.config.home import Home
from paribus.config.units import launchd_agent, systemd_unit

AWKWARD = Home(Path('/my "100%" $HOME\nUser=root'))


def test_paths_stay_paths_in_a_systemd_unit():
    unit = systemd_unit(["/opt/my $env/python", "run"], AWKWARD).decode().splitlines()
    assert 'ExecStart="/opt/my $$env/python" "run"' in unit
    assert r'Environment="PARIBUS_HOME=/my \"100%%\" $HOME\nUser=root"' in unit


def test_launchd_restarts_it_after_a_crash_only():
    agent = plistlib.loads(launchd_agent(["python", "run"], AWKWARD))
    assert agent["EnvironmentVariables"]["PARIBUS_HOME"] == str(AWKWARD.path)
    assert agent["KeepAlive"] == {"SuccessfulExit": False}


@pytest.mark.skipif(sys.platform != "linux", reason="systemd")
def test_install_enables_the_unit_and_leaves_nothing_if_that_fails(paribus, tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CONFIG_HOME", str(tmp_path))
    monkeypatch.setenv("PATH", str(tmp_path))
    unit, systemctl = tmp_path / "systemd/user/paribus.service", tmp_path / "systemctl"
    assert "systemctl is not installed" in paribus.fails("service", "install")
    assert not unit.exists()
    systemctl.write_text(f'#!/bin/sh\necho "$@" >> "{tmp_path}/calls"\n')
    systemctl.chmod(0o700)
    paribus("service", "install")
    assert str(paribus.home.path) in unit.read_text()
    assert "--user enable --now paribus.service" in (tmp_path / "calls").read_text()
    paribus("service", "uninstall")
    assert not unit.exists()
