import pytest
from crashing import crash_test


@pytest.mark.parametrize("broker", ["embedded", "mosquitto"])
def test_every_acknowledged_command_takes_effect_exactly_once(tmp_path, monkeypatch, broker):
    monkeypatch.setenv("PARIBUS_HOME", "")  # so that it is put back
    acknowledged, consumed, passed_on = crash_test(tmp_path, count=400, kills=4, broker=broker)
    assert acknowledged == consumed == passed_on == list(range(400))
