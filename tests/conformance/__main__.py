"""Usage: python -m conformance REPORT [FLAG...]

Installs the chart on a cluster with real pods, and runs the Gateway API's own suite there, with those flags.
"""

import re
import subprocess
import sys
from contextlib import closing
from ipaddress import ip_network
from pathlib import Path

import yaml

from harness import gateway_api, tools
from harness.chart import CHART
from harness.node import images, layout
from harness.node.cluster import open_cluster
from harness.node.release import Release

_PROGRAMS = tools.TOOLS / "gateway-api/bin"
_PROFILES = ("GATEWAY-HTTP", "GATEWAY-GRPC", "GATEWAY-TLS", "GATEWAY-TCP")
_HOME = "https://tactile.dev"


def _suite_images() -> list[images.Image]:
    """Those that its manifests name: its echo server at several tags, and CoreDNS."""
    texts = (file.read_text() for file in tools.gateway_api("conformance").glob("[bt]*/*.yaml"))
    references = sorted({name for text in texts for name in re.findall(r"image: (\S+)", text)})
    return [images.stand_in(name, tools.coredns() if "coredns" in name else _PROGRAMS / "echo") for name in references]


def _flags(report: Path) -> list[str]:
    """The suite reads the supported features from the GatewayClass."""
    options = {
        "test.timeout": "30m",
        "gateway-class": "tactile",
        "conformance-profiles": ",".join(_PROFILES),
        "usable-address": ip_network(layout.LOAD_BALANCERS)[-2],
        "unusable-address": "192.0.2.1",
        "organization": "tactile",
        "project": "tactile",
        "url": _HOME,
        "contact": _HOME,
        "version": yaml.safe_load((CHART / "Chart.yaml").read_text())["appVersion"],
        "report-output": report,
    }
    return [f"-{name}={value}" for name, value in options.items()]


def main(report: Path, flags: list[str]) -> int:
    suite_images = _suite_images()
    report.parent.mkdir(parents=True, exist_ok=True)
    with open_cluster() as cluster, closing(Release(cluster)) as release:
        for image in suite_images:
            cluster.load_image(image.archive)
        files = [f"--filename={file}" for file in gateway_api.definitions()]
        cluster.kubectl("apply", "--server-side", *files)
        cluster.kubectl("wait", "--for=condition=Established", *files)
        release.install({"gateway": {"aliases": True}})
        cluster.kubectl("wait", "--for=condition=Accepted", "gatewayclass/tactile")
        status = subprocess.call([_PROGRAMS / "suite", *_flags(report), *flags], env=cluster.environment())
        if status != 0:
            print(release.report(), file=sys.stderr)
        return status


if len(sys.argv) < 2:
    sys.exit(__doc__)
sys.exit(main(Path(sys.argv[1]), sys.argv[2:]))
