"""Usage: python -m harness COMMAND...

Runs a command beside a fresh control plane, with KUBECONFIG set and kubectl on PATH.
"""

import subprocess
import sys

from harness.lab import open_lab

if len(sys.argv) < 2:
    sys.exit(__doc__)
with open_lab() as lab:
    sys.exit(subprocess.run(sys.argv[1:], env=lab.cluster.environment(), check=False).returncode)
