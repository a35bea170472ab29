"""kubectl and helm, pointed at one cluster and never at the user's own."""

import os
import subprocess
from pathlib import Path

from harness import tools


class Commands:
    def __init__(self, folder: Path, kubeconfig: Path) -> None:
        self.folder = folder
        self.kubeconfig = kubeconfig

    def environment(self) -> dict[str, str]:
        """This process's environment, with kubectl and helm on PATH and pointed at the cluster."""
        return {name: value for name, value in os.environ.items() if not name.startswith("HELM_")} | {
            "KUBECONFIG": str(self.kubeconfig),
            "KUBECACHEDIR": str(self.folder / "kubectl-cache"),
            "PATH": f"{tools.kubernetes('kubectl').parent}:{tools.TOOLS / 'helm/bin'}:{os.environ['PATH']}",
        }

    def kubectl(self, *arguments: object, stdin: str = "", check: bool = True) -> subprocess.CompletedProcess[str]:
        return self.run(tools.kubernetes("kubectl"), *arguments, stdin=stdin, check=check)

    def helm(self, *arguments: object, stdin: str = "", check: bool = True) -> subprocess.CompletedProcess[str]:
        return self.run(tools.helm(), *arguments, stdin=stdin, check=check)

    def run(self, *command: object, stdin: str = "", check: bool = True) -> subprocess.CompletedProcess[str]:
        words = [str(word) for word in command]
        done = subprocess.run(words, input=stdin, env=self.environment(), capture_output=True, text=True)
        assert not check or done.returncode == 0, done.stderr
        return done
