"""How fast a controller on the library works, beside the same writes with no controller."""

import json
import subprocess
import time
from statistics import median

from bench import usage
from harness import manifests, tools, wait
from harness.api import Object, collection_path
from harness.lab import Lab
from harness.webhooks import LibraryProgram

CONCURRENCY = 8
ROUNDS = 5
_KIND = ("calculator.sample.domain/v1", "Sum", "default")
_PATH = collection_path(*_KIND)


def _create(lab: Lab, count: int) -> list[Object]:
    api = lab.cluster.api
    api.request("DELETE", _PATH)
    sums = [
        api.create(manifests.manifest(*_KIND, f"sum{n:06}", spec={"numberOne": n, "numberTwo": 1}))
        for n in range(count)
    ]
    usage.wait_until_quiet(lab.cluster.pids())
    return sums


def _all_done(lab: Lab) -> bool:
    return all(
        each.get("status") == {"result": each["spec"]["numberOne"] + 1} for each in lab.cluster.api.items(*_KIND)
    )


def _bare_writes(lab: Lab, count: int) -> float:
    """By curl over one HTTP/2 connection, since a client in Python would itself be the limit."""
    cluster, requests = lab.cluster, []
    for each in _create(lab, count):
        del each["metadata"]["managedFields"]
        options = [
            ("url", f"https://127.0.0.1:{cluster.port}{_PATH}/{each['metadata']['name']}/status"),
            ("request", "PUT"),
            ("json", json.dumps(each | {"status": {"result": each["spec"]["numberOne"] + 1}})),
            ("oauth2-bearer", cluster.token),
            ("cacert", str(cluster.authority_file)),
            ("noproxy", "*"),
        ]
        requests.append("".join(f"{name} = {json.dumps(value)}\n" for name, value in options))
    command = [
        "curl",
        "--silent",
        "--no-progress-meter",
        "--parallel",
        "--parallel-max",
        str(CONCURRENCY),
        "--config",
        "-",
    ]
    start = time.perf_counter()
    subprocess.run(command, input="next\n".join(requests), text=True, check=True, stdout=subprocess.DEVNULL)
    elapsed = time.perf_counter() - start
    assert _all_done(lab), "curl did not write every status"
    return elapsed


def _convergence(lab: Lab, program: LibraryProgram, count: int) -> float:
    # They are taken in order, so these end last.
    last = _create(lab, count)[-CONCURRENCY:]
    start = time.perf_counter()
    process = program.launch("--workers", CONCURRENCY)
    try:
        # Polling all the while would add a tenth to the API server's load.
        lab.cluster.api.wait_for_change(last[-1])
        wait.until(lambda: all("status" in lab.cluster.api.get(each) for each in last), what="the Sums", timeout=300)
        elapsed = time.perf_counter() - start
    finally:
        process.stop()
    assert _all_done(lab), "some Sum was left after the last ones"
    return elapsed


def median_times(lab: Lab, count: int) -> tuple[float, float]:
    """In seconds: of the bare writes, and from the controller's start until every Sum has its result."""
    program = LibraryProgram(lab, tools.built("examples/sum/sum-controller"))
    program.install()
    # The same credentials as curl's: the API server verifies a client certificate anew for each request.
    program.kubeconfig = lab.cluster.write_kubeconfig(
        program.serving.folder / "kubeconfig", {"token": lab.cluster.token}
    )
    rounds = [(_bare_writes(lab, count), _convergence(lab, program, count)) for _ in range(ROUNDS)]
    lab.cluster.api.request("DELETE", _PATH)
    return median(bare for bare, _ in rounds), median(ours for _, ours in rounds)
