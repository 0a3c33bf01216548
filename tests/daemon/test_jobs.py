import asyncio
from pathlib import Path

import ledger
import psutil
import pytest

from paribus.daemon.jobs import run_apart
from paribus.daemon.journal import PendingJob
from paribus.daemon.wire import Stored


@pytest.fixture(autouse=True)
def importable(monkeypatch):
    monkeypatch.setenv("PYTHONPATH", str(Path(ledger.__file__).parent), prepend=":")


def square(number, report=lambda progress: None):
    return run_apart(PendingJob("key", "ledger", Stored.of(ledger.Square(number=number))), report)


async def test_a_worker_reports_progress_and_its_result():
    seen = []
    assert await square(5, seen.append) == Stored.of(ledger.Later(number=25))
    assert [progress.text for progress in seen] == ["squaring"]


async def test_a_worker_that_dies_is_a_failed_job():
    assert "status 3" in (await square(-2)).error


async def test_cancelling_ends_the_worker():
    before = set(psutil.Process().children())
    began = asyncio.Event()
    job = asyncio.create_task(square(-3, lambda progress: began.set()))
    await began.wait()
    (worker,) = set(psutil.Process().children()) - before
    job.cancel()
    await asyncio.wait([job])
    assert not worker.is_running()
