import asyncio
from datetime import timedelta

from paribus.daemon import alarms


async def test_an_alarm_follows_paribus_now_and_rings_even_if_long_overdue(monkeypatch):
    monkeypatch.setenv("PARIBUS_NOW", "2020-01-01T00:00:00Z")
    clock, soon, overdue = alarms.AlarmClock(), asyncio.Event(), asyncio.Event()
    running = asyncio.create_task(clock.run())
    clock.set_alarm(soon.set, clock.now() + timedelta(days=1))
    clock.set_alarm(soon.set, clock.now() + timedelta(seconds=0.05))
    clock.set_alarm(overdue.set, clock.now() - timedelta(days=7))
    await soon.wait()
    await overdue.wait()
    assert clock.now().year == 2020
    running.cancel()


async def test_a_clock_set_back_rings_every_alarm(monkeypatch):
    monkeypatch.setattr(alarms, "_CHECK_SECONDS", 0.01)
    clock, rung = alarms.AlarmClock(), asyncio.Event()
    running = asyncio.create_task(clock.run())
    clock.set_alarm(rung.set, clock.now() + timedelta(days=1))
    await asyncio.sleep(0.05)
    assert not rung.is_set()
    clock.offset -= timedelta(hours=1)
    await rung.wait()
    running.cancel()
