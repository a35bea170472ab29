"""Runs `tactile validate`, in the lab's private network."""

import json
import subprocess

from harness import tools

EXAMPLES = tools.ROOT / "examples"
_DEFAULTS = "defaults\n  mode http\n  timeout connect 5s\n  timeout client 1m\n  timeout server 1m\n"


def own_config(sections, preamble=""):
    return {"libraries": [], "haproxyConfig": {"template": preamble + _DEFAULTS + sections}}


class Validator:
    def __init__(self, lab, series=tools.HAPROXY_SERIES[-1]):
        self.haproxy = tools.haproxy(series)
        self.folder = lab.new_folder("validate")
        # Longer than a socket's address.
        self.scratch = self.folder / ("t" * 120)
        self.scratch.mkdir()

    def write(self, spec, /, **tests):
        path = self.folder / "tactile.yaml"
        path.write_text(spec if isinstance(spec, str) else json.dumps(spec | {"validationTests": tests}, indent=2))
        return path

    def launch(self, *options):
        command = [tools.tactile(), "validate", *(["--haproxy", self.haproxy] if self.haproxy else []), *options]
        environment = {"TMPDIR": str(self.scratch), "PATH": str(self.folder)}
        return subprocess.Popen(command, env=environment, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True)

    def finish(self, process):
        """Every run must leave no file and no process."""
        output, errors = process.communicate(timeout=120)
        assert list(self.scratch.iterdir()) == []
        assert self.processes() == []
        return subprocess.CompletedProcess(process.args, process.returncode, output, errors)

    def processes(self):
        """The folders of those that work in the scratch folder."""
        found = subprocess.run(
            ["find", "/proc", "-maxdepth", "2", "-name", "cwd", "-lname", f"{self.scratch}/*"], capture_output=True
        )
        return found.stdout.split()

    def run(self, *options):
        return self.finish(self.launch(*options))

    def report(self, *options):
        done = self.run("--format", "json", *options)
        assert done.stderr == ""
        report = json.loads(done.stdout)
        assert done.returncode == (1 if report["failed"] else 0)
        return report

    def failures(self, spec, /, **tests):
        """The messages of those that fail, by name."""
        results = self.report("--config", self.write(spec, **tests))["tests"]
        assert len(results) == len(tests)
        return {
            test["name"]: "\n".join(failure["message"] for failure in test["failures"])
            for test in results
            if not test["passed"]
        }
