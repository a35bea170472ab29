"""The images that the node and the tests need, built from packages and kept in build/."""

import hashlib
import tempfile
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from harness import tools

_CACHE = tools.ROOT / "build/test-images"
_DEBIAN = "bookworm"
_COREFILE = b".:5353 {\n  kubernetes cluster.local\n  ready\n  errors\n}\n"


@dataclass(frozen=True)
class Image:
    name: str
    archive: Path


@cache
def pause() -> Image:
    return _image("pause", {"pause": tools.node("catatonit").read_bytes()}, 'ENTRYPOINT ["/pause", "-P"]')


@cache
def coredns() -> Image:
    return _image(
        "coredns", {"coredns": tools.coredns().read_bytes(), "Corefile": _COREFILE}, 'ENTRYPOINT ["/coredns"]'
    )


@cache
def app() -> Image:
    return _image(
        "app",
        {"app.py": Path(__file__).with_name("app.py").read_bytes()},
        'RUN ["/usr/bin/python3", "-c", "import app"]',  # Compiles what it imports, so that pods start quickly.
        'ENTRYPOINT ["/usr/bin/python3", "/app.py"]',
        packages="python3",
    )


def stand_in(reference: str, program: Path) -> Image:
    """A static program under the name of a published image. It runs as root, as those do."""
    return _image(program.name, {"program": program.read_bytes()}, 'ENTRYPOINT ["/program"]', reference=reference)


def _image(name: str, files: Mapping[str, bytes], *steps: str, packages: str = "", reference: str = "") -> Image:
    """The tag is a digest of the inputs, so neither the cache nor a cluster can hold a stale image under it."""
    base = ["ADD packages.tar /"] if packages else []
    user = "USER 0" if reference else "USER 65534"
    recipe = "\n".join(["FROM scratch", *base, f"COPY --chmod=755 {' '.join(files)} /", *steps, user])
    tag = hashlib.sha256(b"".join([f"{recipe} {_DEBIAN} {packages}{reference}".encode(), *files.values()])).hexdigest()[
        :12
    ]
    image = Image(reference or f"localhost/tactile-test-{name}:{tag}", _CACHE / f"{name}-{tag}.tar")
    if not image.archive.exists():
        _build(image, {"Containerfile": recipe.encode(), **files}, packages)
    return image


def _build(image: Image, files: Mapping[str, bytes], packages: str) -> None:
    _CACHE.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=_CACHE) as name:
        scratch = Path(name)
        context, archive = scratch / "context", scratch / "image.tar"
        context.mkdir()
        for file, content in files.items():
            (context / file).write_bytes(content)
        if packages:
            unpack = ("--quiet", "--variant=extract", f"--include={packages}")
            tools.output(tools.node("mmdebstrap"), *unpack, _DEBIAN, context / "packages.tar")
        target = f"docker-archive:{archive}:{image.name}"
        tools.output(tools.ROOT / "scripts/buildah.sh", "build", "--quiet", f"--tag={target}", context)
        archive.rename(image.archive)  # Another run sees all of it or nothing.
