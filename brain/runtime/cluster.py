"""django-q2's cluster, changed so that it recovers when any of its processes is killed."""

import logging
import math
import multiprocessing
import os
import queue
import signal
import threading
import time
import uuid
from collections.abc import Callable
from contextlib import suppress
from typing import Any

from django.db import close_old_connections
from django_q.cluster import Sentinel  # sets Django up, in a process that was not forked
from django_q.worker import worker

from brain.runtime.broker import Broker
from brain.runtime.supervisor import SILENCE_SECONDS, end_group, report_progress
from memories.background import until_outage

logger = logging.getLogger(__name__)

SWEEP_SECONDS = 5
# Polls come five times a second, unless no worker is taking the tasks.
POLL_GAP_SECONDS = 15
# A process that was not forked has no pulse until it has loaded Django, which is slow on a busy machine.
START_SECONDS = 90
# Workers that have had no task for this long are replaced by new ones, which hold no models.
IDLE_SECONDS = 15
# What django-q2 sets a worker's timer to when the worker ends by design.
_RECYCLED = -2


class _Rounds:
    """Stands in for the event that the sentinel waits on after each round, which is the only hook that it has."""

    def __init__(self, after_each: Callable[[], None]) -> None:
        self._after_each = after_each
        self.is_over = False

    def is_set(self) -> bool:
        return self.is_over

    def wait(self, seconds: float) -> bool:
        self._after_each()
        time.sleep(seconds)
        return self.is_over


def _with_pulse(pulse: Any, work: Callable[..., None], *arguments: Any) -> None:
    """Runs in each of the cluster's processes, and sends a heartbeat, which stops if the process hangs."""

    def beat() -> None:
        leader = multiprocessing.parent_process()
        while leader and leader.is_alive():
            pulse.value = time.monotonic()
            leader.join(1)
        # Without its leader, a worker would go on taking tasks for ever.
        os._exit(1)

    threading.Thread(target=beat, daemon=True).start()
    work(*arguments)


class TaskCluster(Sentinel):
    """Runs in a supervised child until SIGTERM. It reports progress for as long as tasks are being taken or done."""

    def __init__(self, sweep: Callable[[], None]) -> None:
        self._sweep, self._swept_at = sweep, -math.inf
        rounds = _Rounds(self._after_round)
        super().__init__(rounds, threading.Event(), uuid.uuid4(), Broker(), start=False)
        signal.signal(signal.SIGTERM, lambda *_: setattr(rounds, "is_over", True))

    def spawn_process(self, target: Callable[..., None], *arguments: Any) -> Any:
        pulse = multiprocessing.RawValue("d", time.monotonic() + START_SECONDS)
        # django-q2 always forks, and on macOS a forked process crashes in the system's libraries.
        process: Any = multiprocessing.Process(target=_with_pulse, args=(pulse, target, *arguments), daemon=True)
        process.start()
        process.pulse = pulse
        if target is worker:
            process.timer, process.worked_at = arguments[2], None
            self.pool.append(process)
        return process

    def _retire_idle_workers(self, now: float) -> None:
        """Only the end of a process gives all its memory back. Whichever worker is next in line takes the "STOP"."""
        for each in self.pool:
            each.worked_at = now if each.timer.value > 0 else each.worked_at
        if now - max((each.worked_at for each in self.pool if each.worked_at), default=now) > IDLE_SECONDS:
            with suppress(queue.Full):
                self.task_queue.put_nowait("STOP")

    def _after_round(self) -> None:
        now = time.monotonic()
        for process in (*self.pool, self.monitor, self.pusher):
            if now - process.pulse.value > SILENCE_SECONDS:
                logger.warning("A process of the task cluster has hung for %s s; replacing it.", SILENCE_SECONDS)
                process.kill()
        # A worker's timer counts down the time that its task has left.
        is_busy = any(each.timer.value > 0 for each in self.pool)
        is_starting = any(each.pulse.value > now for each in (*self.pool, self.pusher))
        if now - self.broker.polled_at.value < POLL_GAP_SECONDS or is_busy or is_starting:
            report_progress()
        self._retire_idle_workers(now)
        if now - self._swept_at >= SWEEP_SECONDS:
            self._swept_at = now
            close_old_connections()
            try:
                with until_outage():
                    self._sweep()
            except Exception:
                logger.exception("The sweep failed")

    def reincarnate(self, process: Any) -> None:
        """Replaces a worker that died during a task, so that a memory which crashes one does not stop the others."""
        was_busy = process in self.pool and process.timer.value >= 0
        if not was_busy and process.exitcode < 0:
            # Whoever waits for a task or a result holds that queue's lock, and nobody can release it now.
            logger.warning("A process of the task cluster was killed while it waited, so all of them start again.")
            end_group()
        if process in self.pool and process.exitcode == 0:
            process.timer.value = _RECYCLED
        # One that is past its time may be deep in a model, where it would not notice SIGTERM.
        process.kill()
        super().reincarnate(process)
