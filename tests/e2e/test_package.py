"""The program as `cmake --install` and the Debian package deliver it."""

from pathlib import Path

import pytest

from harness import tools

pytestmark = pytest.mark.optimised
BUILD = tools.ROOT / "build/release"


@pytest.fixture(scope="module")
def deb(tmp_path_factory):
    folder = tmp_path_factory.mktemp("deb")
    tools.output("cpack", "--config", BUILD / "CPackConfig.cmake", "-B", folder)
    (package,) = folder.glob("tactile_*.deb")
    return package


@pytest.fixture
def unpacked(deb, tmp_path):
    tools.output("dpkg-deb", "--extract", deb, tmp_path)
    return tmp_path / "usr/bin/tactile"


@pytest.fixture
def installed(tmp_path):
    tools.output("cmake", "--install", BUILD, "--prefix", tmp_path)
    return tmp_path / "bin/tactile"


@pytest.mark.parametrize("way", ["unpacked", "installed"])
def test_it_serves_an_ingress_outside_the_checkout(request, monkeypatch, tmp_path, local, tenant, way):
    program = request.getfixturevalue(way)
    monkeypatch.setenv("TACTILE", str(program))
    monkeypatch.chdir(tmp_path)
    pod = tenant.site()
    local.start()
    local.proxy.wait_for({tenant.host: pod})
    assert Path(f"/proc/{local.process.pid}/exe").samefile(program)


def test_the_package_holds_the_stripped_program_and_its_runtime_alone(unpacked, tmp_path):
    runtime = tmp_path / "usr/lib/tactile/libstdc++.so.6"
    assert {path for path in tmp_path.rglob("*") if path.is_file()} == {unpacked, runtime}
    assert f"{unpacked.parent}/../lib/tactile/libstdc++.so.6" in tools.output("ldd", unpacked)
    assert ".symtab" not in tools.output("readelf", "--sections", unpacked)


def test_the_package_requires_its_libraries_but_not_haproxy(deb, unpacked):
    def field(name):
        return tools.output("dpkg-deb", "--field", deb, name)

    assert tools.output(unpacked, "--version") == f"tactile {field('Version')}"
    assert all(library in field("Depends") for library in ("libc6", "libcurl4", "libssl3", "libre2"))
    assert "haproxy" not in field("Depends")
    assert "haproxy (>= 3.0)" in field("Recommends")
