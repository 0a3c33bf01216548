"""Running a job, in a worker process or in this one."""

import asyncio
import importlib
import logging
import os
import sys
import threading
from collections.abc import Awaitable, Callable
from contextlib import suppress

from ..config.refusal import Refusal
from .journal import PendingJob
from .messages.base import Message, Progress
from .messages.lifecycle import JobFailed
from .outputs import Job
from .wire import Stored

log = logging.getLogger(__name__)

Report = Callable[[Progress], None]
RunJob = Callable[[PendingJob, Report], Awaitable[Stored | Message]]

_MAX_RESULT_BYTES = 1 << 30


def _kind(job: PendingJob) -> type[Job]:
    kind: type[Job] = getattr(importlib.import_module(job.module), job.message.type)
    return kind


def runs_in_thread(job: PendingJob) -> bool:
    try:
        return _kind(job).in_thread
    except ImportError, AttributeError:  # left by another version; running it reports that
        return True


def _perform(job: PendingJob, report: Report) -> Message:
    try:
        return _kind(job).model_validate(job.message.fields).run(report)
    except Refusal as refusal:
        return JobFailed(key=job.key, error=str(refusal))
    except Exception as error:
        log.exception("%s failed", job.message.type)
        return JobFailed(key=job.key, error=f"{type(error).__name__}: {error}".splitlines()[0])


async def run_here(job: PendingJob, report: Report) -> Message:
    """For simulations, where no time passes while a job runs."""
    return _perform(job, report)


async def run_apart(job: PendingJob, report: Report) -> Stored | Message:
    return await (_run_in_thread if runs_in_thread(job) else _run_in_worker)(job, report)


async def _run_in_thread(job: PendingJob, report: Report) -> Message:
    loop = asyncio.get_running_loop()
    results: asyncio.Queue[Message] = asyncio.Queue()

    def pass_on(message: Message) -> None:
        with suppress(RuntimeError):  # the loop has closed
            loop.call_soon_threadsafe(results.put_nowait, message)

    # Not the loop's executor, whose threads would keep a stopped daemon alive.
    threading.Thread(target=lambda: pass_on(_perform(job, pass_on)), daemon=True).start()
    while isinstance(result := await results.get(), Progress):
        report(result)
    return result


async def _run_in_worker(job: PendingJob, report: Report) -> Stored | Message:
    """Cancelling this ends the worker."""
    worker = await asyncio.create_subprocess_exec(
        # -P: the current folder is the user's, and must not shadow a module.
        *(sys.executable, "-P", "-m", __name__, job.module),
        stdin=asyncio.subprocess.PIPE,
        stdout=asyncio.subprocess.PIPE,
        limit=_MAX_RESULT_BYTES,
    )
    assert worker.stdin and worker.stdout
    try:
        worker.stdin.write(job.message.model_dump_json().encode() + b"\n")
        while (line := await worker.stdout.readline()).endswith(b"\n"):
            message = Stored.model_validate_json(line)
            if message.type == Progress.__name__:
                report(Progress.model_validate(message.fields))
            elif message.type == JobFailed.__name__:
                return JobFailed(key=job.key, error=message.fields["error"])
            else:
                return message
        return JobFailed(key=job.key, error=f"The worker ended with status {await worker.wait()}.")
    finally:
        if worker.returncode is None:
            worker.kill()
        worker.stdin.close()
        await worker.wait()


def _work() -> None:
    results = os.fdopen(os.dup(1), "w", encoding="utf-8")
    os.dup2(2, 1)  # whatever a library prints must not mix with the results
    job = PendingJob("", sys.argv[1], Stored.model_validate_json(sys.stdin.buffer.readline()))

    def end_with_parent() -> None:
        os.read(0, 1)
        os._exit(1)

    def write(message: Message) -> None:
        print(Stored.of(message).model_dump_json(), file=results, flush=True)

    threading.Thread(target=end_with_parent, daemon=True).start()
    os.nice(5)
    write(_perform(job, write))


if __name__ == "__main__":
    _work()
