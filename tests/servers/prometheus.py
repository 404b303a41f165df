"""A private Prometheus: the shipped configuration, on loopback and scraping every second."""

import json
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any
from urllib.error import HTTPError
from urllib.parse import urlencode
from urllib.request import ProxyHandler, build_opener

import yaml

from tests.paths import ROOT
from tests.servers.process import free_port, running, wait_for
from tests.servers.programs import program

_SHIPPED = ROOT / "deploy" / "prometheus" / "prometheus.yml"

# A developer's proxy settings must not apply to loopback.
open_url = build_opener(ProxyHandler({})).open


@dataclass(frozen=True)
class Prometheus:
    url: str

    def query(self, promql: str) -> list[dict[str, Any]]:
        """The result list of an instant query."""
        form = urlencode({"query": promql}).encode()
        try:
            with open_url(f"{self.url}/api/v1/query", form, timeout=30) as answer:
                return json.load(answer)["data"]["result"]
        except HTTPError as error:
            raise AssertionError(f"Prometheus refused {promql}: {error.read()!r}") from None


@contextmanager
def prometheus(
    folder: Path,
    exporter_port: int,
    *,
    rule_files: Sequence[str | Path] = (),
    alertmanager_port: int | None = None,
    replica_ports: Sequence[int] = (),
) -> Iterator[Prometheus]:
    """Yields after the first scrape, successful or not. Its data and log go in the folder."""
    config = yaml.safe_load(_SHIPPED.read_text(encoding="utf-8"))
    config["global"] |= {"scrape_interval": "1s", "evaluation_interval": "1s"}
    config["rule_files"] = [str(Path(path).absolute()) for path in rule_files]
    (job,) = config["scrape_configs"]
    job |= _targets(exporter_port, *replica_ports)
    config["alerting"]["alertmanagers"] = [_targets(alertmanager_port)] if alertmanager_port else []
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "prometheus.yml").write_text(yaml.safe_dump(config), encoding="utf-8")
    address, log = f"127.0.0.1:{free_port()}", folder / "prometheus.log"
    argv = [
        program("prometheus"),
        f"--config.file={folder / 'prometheus.yml'}",
        f"--storage.tsdb.path={folder / 'prometheus-data'}",
        f"--web.listen-address={address}",
    ]
    server = Prometheus(f"http://{address}")
    with running(argv, log) as process:

        def has_scraped() -> bool:
            if process.poll() is not None:
                raise RuntimeError(f"Prometheus exited:\n{log.read_text(encoding='utf-8')}")
            open_url(f"{server.url}/-/ready", timeout=30).close()
            return bool(server.query("up"))

        wait_for(has_scraped, "Prometheus's first scrape")
        yield server


def _targets(*ports: int) -> dict[str, Any]:
    return {"static_configs": [{"targets": [f"127.0.0.1:{port}" for port in ports]}]}
