"""Runs each fuzz target for a time. Its corpus, and the input of any finding, stay beside the programs."""

import argparse
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from fuzz.seeds import SEEDS


def _run(build: Path, target: str, seconds: int) -> bool:
    corpus, log = build / "corpus" / target, build / f"{target}.log"
    corpus.mkdir(parents=True, exist_ok=True)
    for number, seed in enumerate(SEEDS[target]()):
        (corpus / f"seed{number}").write_bytes(seed.encode())
    options = {"max_total_time": seconds, "max_len": 4096, "timeout": 20, "artifact_prefix": f"{build}/{target}-"}
    with log.open("w") as output:
        command = [f"{build}/fuzz_{target}", *(f"-{name}={value}" for name, value in options.items()), str(corpus)]
        clean = subprocess.run(command, stderr=output).returncode == 0
    print(f"{target}: {log.read_text(errors='replace').splitlines()[-1] if clean else f'a finding; see {log}'}")
    return clean


def main() -> None:
    parser = argparse.ArgumentParser(prog="fuzz", description=__doc__)
    parser.add_argument("build", type=Path, help="the folder of the programs")
    parser.add_argument("--seconds", type=int, required=True, help="for each target")
    parser.add_argument("--jobs", type=int, required=True, help="targets at once")
    parser.add_argument("--targets", nargs="*", choices=SEEDS, help="by default, all")
    arguments = parser.parse_args()
    with ThreadPoolExecutor(arguments.jobs) as pool:
        results = pool.map(lambda target: _run(arguments.build, target, arguments.seconds), arguments.targets or SEEDS)
        sys.exit(0 if all(list(results)) else 1)


if __name__ == "__main__":
    main()
