"""The template guide's files and commands, in its order."""

import os
import re
import subprocess

from harness import tools


def test_each_command_of_the_guide_prints_what_it_shows(tmp_path):
    path = os.pathsep.join([str(tools.tactile().parent), str(tools.haproxy("3.4").parent), os.environ["PATH"]])
    guide = (tools.ROOT / "docs/guide.md").read_text()
    commands = 0
    for language, block in re.findall(r"^```(\w+)\n(.*?)^```$", guide, re.MULTILINE | re.DOTALL):
        if language == "yaml":
            with (tmp_path / re.match(r"# (\S+)\n", block)[1]).open("a") as file:
                file.write(block)
            continue
        for command, shown in re.findall(r"^\$ (.*)\n((?:[^$].*\n|\n)*)", block, re.MULTILINE):
            done = subprocess.run(
                f"exec 2>&1; {command}", shell=True, cwd=tmp_path, env={"PATH": path}, stdout=subprocess.PIPE, text=True
            )
            assert done.returncode == 0, done.stdout
            assert re.fullmatch(".*".join(map(re.escape, shown.split("…"))), done.stdout, re.DOTALL), done.stdout
            commands += 1
    assert commands == guide.count("\n$ ")


def test_each_test_that_a_security_claim_names_exists():
    named = set(re.findall(r"`(test_\w+)`", (tools.ROOT / "docs/security.md").read_text()))
    sources = "".join(file.read_text() for file in tools.ROOT.glob("tests/*/test_*.py"))
    assert named
    assert named <= set(re.findall(r"def (\w+)", sources))
