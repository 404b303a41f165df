"""`biasmon run` or `biasmon serve` as a real process, with its log and its gauges."""

import json
import signal
import subprocess
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from urllib.request import ProxyHandler, Request, build_opener

from prometheus_client.parser import text_string_to_metric_families

from tests.servers.postgres import PASSWORD
from tests.servers.process import wait_for


@dataclass(frozen=True)
class Daemon:
    process: subprocess.Popen
    log_path: Path
    timeout: int = 30  # that Prometheus says it has for a scrape

    def events(self, event, **wanted):
        *whole_lines, _ = self.log_path.read_text().split("\n")
        wanted["event"] = event
        return [e for e in map(json.loads, whole_lines) if wanted.items() <= e.items()]

    def wait(self, event, *, times=1, **wanted):
        """Wait until the event has been logged so many times, and return the last of those."""

        def logged():
            assert self.process.poll() is None, self.log_path.read_text()
            return self.events(event, **wanted)[times - 1 :]

        return wait_for(logged, f"{event} {wanted}")[0]

    def get(self, path):
        url = f"http://127.0.0.1:{self.wait('serving')['port']}{path}"
        request = Request(url, headers={"X-Prometheus-Scrape-Timeout-Seconds": str(self.timeout)})
        with build_opener(ProxyHandler({})).open(request, timeout=30) as response:
            return response.read().decode()

    def gauge(self, name, **labels):
        families = text_string_to_metric_families(self.get("/metrics"))
        samples = (s for family in families if family.name == name for s in family.samples)
        return [s.value for s in samples if labels.items() <= s.labels.items()]

    def di(self, monitor="loans"):
        return self.gauge("biasmon_metric_value", monitor=monitor, metric="DI")

    def stop(self, number=signal.SIGTERM):
        self.process.send_signal(number)
        assert self.process.wait(30) == 0
        (stopped,) = self.events("stopped")
        return stopped


@contextmanager
def daemon(project, *arguments, command="run", log="stderr"):
    """Every use also checks that all of stderr is JSON, with no password in it."""
    log_path = project.folder / log
    options = {"env": {"BIASMON_LOG_FORMAT": "json"}, "stdout": subprocess.DEVNULL}
    with (
        log_path.open("w") as file,
        project.spawn(command, "--port", 0, *arguments, stderr=file, **options) as process,
    ):
        try:
            yield Daemon(process, log_path)
        finally:
            process.kill()
    text = log_path.read_text()
    assert all({"time", "level", "event"} <= json.loads(line).keys() for line in text.splitlines())
    assert PASSWORD not in text
