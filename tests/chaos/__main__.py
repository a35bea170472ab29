"""Injects faults into a fleet under traffic and churn. After each, every pod must equal a cold render."""

import argparse
import random
import shutil
import sys
import time
from collections import Counter
from collections.abc import Iterator

from chaos import convergence
from chaos.faults import CAUSES_OF_DRIFT, FAULTS, Fault
from chaos.world import World, open_world
from harness import tools
from harness.lab import open_lab


def _schedule(faults: list[Fault], dice: random.Random) -> Iterator[Fault]:
    """Each kind comes once before any comes again."""
    while True:
        yield from dice.sample(faults, len(faults))


def _survive(world: World, fault: Fault) -> None:
    def drifts() -> set[str]:
        return {line for pod in world.fleet.pods for line in pod.process.log().splitlines() if "drift: " in line}

    before = drifts()
    with world.churn.running():
        fault(world)
    convergence.wait_for(world)
    world.traffic.check()
    # Or the repair of drift would hide a wrong command.
    assert fault in CAUSES_OF_DRIFT or drifts() <= before, drifts() - before


def _keep_logs(world: World) -> None:
    folder = tools.ROOT / "build/chaos"
    folder.mkdir(parents=True, exist_ok=True)
    for program in world.fleet.programs:
        shutil.copy(program.scratch / f"{program.name}.log", folder)
        print(f"\nThe log of {program.name}, all of which is in {folder}:\n{program.log_tail()}", file=sys.stderr)


def main() -> None:
    kinds = {fault.__name__: fault for fault in FAULTS}
    parser = argparse.ArgumentParser(prog="chaos", description=__doc__)
    parser.add_argument("--seed", type=int, required=True, help="decides the faults, their victims and the churn")
    parser.add_argument("--faults", type=int, required=True, help="how many to inject")
    parser.add_argument("--minutes", type=float, required=True, help="after which it injects no more, and fails")
    parser.add_argument("--kinds", nargs="*", choices=kinds, help="by default, all")
    arguments = parser.parse_args()

    dice, counts = random.Random(arguments.seed), Counter[str]()
    deadline = time.monotonic() + 60 * arguments.minutes
    with open_lab() as lab, open_world(lab, dice) as world:
        schedule = _schedule([kinds[name] for name in arguments.kinds or kinds], random.Random(arguments.seed))
        for number in range(1, arguments.faults + 1):
            fault, start = next(schedule), time.monotonic()
            if start > deadline:
                sys.exit(f"only {number - 1} faults fitted into {arguments.minutes:g} minutes")
            print(f"{number:4} {fault.__name__:<32}", end="", flush=True)
            try:
                _survive(world, fault)
            except AssertionError:
                _keep_logs(world)
                raise
            print(f"{time.monotonic() - start:5.1f} s", flush=True)
            counts[fault.__name__] += 1
        print(
            f"Seed {arguments.seed}: {counts.total()} faults of {len(counts)} kinds, {world.churn.writes} writes, "
            f"{world.traffic.requests} requests to the untouched route and {world.traffic.attempts} to protected ones."
        )


if __name__ == "__main__":
    main()
