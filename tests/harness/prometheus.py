"""A real Prometheus that scrapes and evaluates several times a second."""

import json
from collections.abc import Mapping
from typing import Any
from urllib.parse import urlencode

from harness import network, tools
from harness.api import Object
from harness.client import Proxy
from harness.lab import Lab
from harness.process import Process


class Prometheus:
    def __init__(self, lab: Lab, rules: Object, jobs: Mapping[str, Object]) -> None:
        """`jobs` holds a scrape configuration by its name."""
        folder = lab.new_folder("prometheus")
        config = {
            "global": {"scrape_interval": "250ms", "evaluation_interval": "250ms"},
            "rule_files": ["rules.json"],
            "scrape_configs": [{"job_name": name, **job} for name, job in jobs.items()],
        }
        (folder / "rules.json").write_text(json.dumps(rules))
        (folder / "config.json").write_text(json.dumps(config))
        self._web = Proxy(network.new_port(), 0)
        command = [
            tools.prometheus(),
            f"--config.file={folder / 'config.json'}",
            f"--storage.tsdb.path={folder / 'data'}",
            f"--web.listen-address=127.0.0.1:{self._web.http_port}",
        ]
        self.process = Process(command, folder / "prometheus.log")
        self.process.wait_until(lambda: self.query("up"), "it has scraped")

    def query(self, expression: str) -> list[Object]:
        return list(self._get(f"query?{urlencode({'query': expression})}").get("result", []))

    def alerts(self) -> set[str]:
        """Those whose condition holds now, however briefly."""
        return {alert["labels"]["alertname"] for alert in self._get("alerts")["alerts"]}

    def _get(self, path: str) -> Any:
        reply = self._web.get("localhost", f"/api/v1/{path}")
        assert reply.status in (200, 503), reply
        return json.loads(reply.body)["data"] if reply.status == 200 else {}
