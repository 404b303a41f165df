"""A private Kubernetes API server, on etcd. It has no nodes or controllers, so nothing runs."""

import json
import ssl
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any
from urllib.error import HTTPError
from urllib.request import HTTPSHandler, ProxyHandler, Request, build_opener

from tests.servers.process import free_port, server_directory, serving
from tests.servers.programs import program
from tests.servers.tls import certificate

_TOKEN = "for-tests-only"
_DEFAULT = "/api/v1/namespaces/default"


@dataclass(frozen=True)
class Kubernetes:
    url: str
    authority: Path
    kubeconfig: Path

    def call(self, path: str, body: Any = None, method: str | None = None) -> Any:
        """GET, or POST if there is a body. None for what is not there."""
        kind = "application/merge-patch+json" if method == "PATCH" else "application/json"
        headers = {"Authorization": f"Bearer {_TOKEN}", "Content-Type": kind}
        request = Request(self.url + path, body and json.dumps(body).encode(), headers)
        request.method = method or request.get_method()
        trusting = HTTPSHandler(context=ssl.create_default_context(cafile=self.authority))
        try:
            with build_opener(ProxyHandler({}), trusting).open(request, timeout=60) as answer:
                return json.load(answer)
        except HTTPError as error:
            if error.code == 404 and not body:
                return None
            raise OSError(f"{path}: {error.read().decode()}") from None


@contextmanager
def kubernetes() -> Iterator[Kubernetes]:
    port, etcd_port = free_port(), free_port()
    clients, peers = (f"http://127.0.0.1:{own}" for own in (etcd_port, free_port()))
    with (
        certificate() as (cert, key),
        server_directory("etcd", {}) as data,
        server_directory("kubernetes", {"tokens": f"{_TOKEN},tests,1,system:masters\n"}) as folder,
    ):
        cluster = Kubernetes(f"https://127.0.0.1:{port}", cert, folder / "kubeconfig")
        server = {"server": cluster.url, "certificate-authority": str(cert)}
        kubeconfig = {
            "clusters": [{"name": "tests", "cluster": server}],
            "users": [{"name": "tests", "user": {"token": _TOKEN}}],
            "contexts": [{"name": "tests", "context": {"cluster": "tests", "user": "tests"}}],
            "current-context": "tests",
        }
        cluster.kubeconfig.write_text(json.dumps(kubeconfig))
        cluster.kubeconfig.chmod(0o600)
        etcd = [
            *(program("etcd"), "--data-dir=data", f"--initial-cluster=default={peers}"),
            *(f"--listen-client-urls={clients}", f"--advertise-client-urls={clients}"),
            *(f"--listen-peer-urls={peers}", f"--initial-advertise-peer-urls={peers}"),
        ]
        api = [
            *(program("kube-apiserver"), f"--etcd-servers={clients}", f"--secure-port={port}"),
            *("--bind-address=127.0.0.1", "--advertise-address=127.0.0.1"),
            *("--endpoint-reconciler-type=none", "--service-cluster-ip-range=10.0.0.0/24"),
            *(f"--tls-cert-file={cert}", f"--tls-private-key-file={key}"),
            *("--token-auth-file=tokens", f"--service-account-issuer={cluster.url}"),
            *(f"--service-account-key-file={key}", f"--service-account-signing-key-file={key}"),
            "--disable-admission-plugins=ServiceAccount",  # no controller makes the accounts
        ]
        with (
            serving("etcd", etcd, data, etcd_port, lambda: True),
            serving("Kubernetes", api, folder, port, lambda: cluster.call(_DEFAULT)),
        ):
            yield cluster
