"""python -m benchmarks.faults crowd | kills | hangs | disk. It exits with status 1 if it finds a fault."""

import argparse
import math
import random
import shutil
import statistics
import sys
import tempfile
import time
from collections import defaultdict
from collections.abc import Callable
from pathlib import Path

from benchmarks.faults import injection
from benchmarks.faults.clients import CROWD, WRITERS, Team
from benchmarks.faults.installation import WORKSPACE, FaultInstallation, wait_for

USERS = 4
DRAIN_SECONDS = 3600


def _harm(stage: FaultInstallation, options: argparse.Namespace) -> Callable[[Team], injection.Recoveries]:
    def crowd(team: Team) -> injection.Recoveries:
        deadline = time.monotonic() + (options.seconds or math.inf)
        while len(team.ledger.answers) < options.requests and time.monotonic() < deadline:
            time.sleep(10)
            print(f"{len(team.ledger.answers):,} requests", file=sys.stderr)
        yield from ()

    match options.trial:
        case "kills":
            return lambda _: injection.kills(
                stage, random.Random(options.seed), options.times, options.seconds or math.inf
            )
        case "hangs":
            return lambda _: injection.hangs(stage)
        case "disk":
            disk = injection.Disk(stage)
            return lambda team: disk.fills(team.ledger, options.seconds or 30)
    return crowd


def _run(stage: FaultInstallation, options: argparse.Namespace) -> dict[str, int]:
    is_crowd, harm, recoveries = options.trial == "crowd", _harm(stage, options), defaultdict(list)
    stage.open()
    from benchmarks.faults import audit

    tokens = [stage.token(WORKSPACE, f"user{n}") for n in range(USERS)]
    team = Team(stage.address.url, tokens, CROWD if is_crowd else WRITERS, options.seed)
    with team.working(pause=options.pause):
        for number, (name, seconds) in enumerate(harm(team), 1):
            print(f"{number}. {name}: recovered in {seconds:.1f} s", file=sys.stderr)
            recoveries[name].append(seconds)
    wait_for(lambda: not audit.work_left(), "the background work", DRAIN_SECONDS)

    for name, taken in sorted(recoveries.items()):
        print(f"{name}: {len(taken)} times, recovered in {statistics.median(taken):.1f} s, at worst {max(taken):.1f} s")
    print("answers:", dict(sorted(team.answers().items())))
    ledger = team.ledger
    print(f"acknowledged: {len(ledger.texts)} writes, {len(ledger.corrected)} of them corrections,", end=" ")
    print(f"{len(ledger.fixes)} fixes and {len(ledger.imported)} imported rows\nstored:", audit.sizes(WORKSPACE))
    # A harmed Brain may ask for patience, or be gone before it answers.
    excused = () if is_crowd else ("503", "none")
    return dict(audit.faults(WORKSPACE, ledger)) | {
        "failed requests": sum(status >= "500" and status not in excused for status in ledger.answers),
        "deadlocks": stage.home.database_log.read_text(errors="replace").count("deadlock detected"),
    }


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("trial", choices=["crowd", "kills", "hangs", "disk"])
    parser.add_argument("--seconds", type=float, help="of each full disk (30), or of the crowd or the kills at most")
    parser.add_argument("--requests", type=int, default=20_000, help="how many the crowd makes")
    parser.add_argument("--times", type=int, default=100, help="how many kills")
    parser.add_argument("--pause", type=float, default=1, help="a client's mean pause between requests, in seconds")
    parser.add_argument("--seed", type=int, default=1)
    options = parser.parse_args()

    folder = Path(tempfile.mkdtemp(prefix="brain-faults-")).resolve()
    print(f"The home and the log are in {folder}, and stay there if this fails.", file=sys.stderr)
    with FaultInstallation(folder) as stage:
        faults = _run(stage, options)
    for fault, times in faults.items():
        print(f"{times:6}  {fault}")
    if any(faults.values()):
        return 1
    # The database may still be removing its own files.
    shutil.rmtree(folder, ignore_errors=True)
    return 0


if __name__ == "__main__":
    sys.exit(main())
