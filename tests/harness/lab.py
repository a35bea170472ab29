"""Everything that surrounds a controller: the private network, the control plane and the pods."""

import tempfile
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path

from harness import echo, network
from harness.cluster import Cluster


@dataclass(frozen=True)
class Lab:
    folder: Path
    cluster: Cluster

    def new_folder(self, prefix: str) -> Path:
        return Path(tempfile.mkdtemp(prefix=f"{prefix}-", dir=self.folder))


@contextmanager
def open_lab() -> Iterator[Lab]:
    """Once per process, before it has threads. The process stays in the private network afterwards."""
    network.enter()
    with ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="tactile-")))
        cluster = Cluster(folder / "cluster")
        stack.callback(cluster.stop)
        cluster.start()
        stack.callback(echo.start(folder).stop)
        yield Lab(folder, cluster)
