"""The Helm chart: rendered, installed on a real API server, and its pods' commands run here."""

import base64
import json
import re
import subprocess
import sys
import tempfile
from contextlib import contextmanager
from pathlib import Path

import pytest
import yaml

from monitor.core.installation import VERSION
from tests.paths import ROOT
from tests.project import decisions
from tests.scenarios.manual.pages import blocks
from tests.servers.kubernetes import kubernetes
from tests.servers.postgres import PASSWORD
from tests.servers.process import free_port, running, wait_for
from tests.servers.programs import program
from tests.servers.prometheus import open_url

pytestmark = pytest.mark.slow

CHART, PROGRAMS = ROOT / "deploy" / "helm" / "biasmon", Path(sys.executable).parent
RULES = ROOT / "deploy" / "prometheus" / "rules.yml"
CONFIG = "store: ${BIASMON_STORE_URL}\nmonitors: []\n"
LEAST = {"image": {"repository": "biasmon"}, "config": CONFIG}
CORE, OPERATOR = "/api/v1/namespaces/risk", "/apis/monitoring.coreos.com/v1/namespaces/risk"
JOB = "/apis/batch/v1/namespaces/risk/jobs/loans-biasmon-migrate"
DEPLOYMENT = "/apis/apps/v1/namespaces/risk/deployments/loans-biasmon"


def guides_values():
    return yaml.safe_load(blocks("guides/run-on-kubernetes", "yaml")[0])


def helm(folder, *arguments, values=None):
    """Started, with a home of its own, so that it can't see a developer's cluster."""
    argv = [program("helm"), *map(str, arguments)]
    if values is not None:
        (folder / "values.json").write_text(json.dumps(values))
        argv += ["-f", folder / "values.json"]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    return subprocess.Popen(argv, env={"HOME": str(folder)}, cwd=folder, **pipes)


def finished(process):
    out, err = process.communicate(timeout=120)
    assert process.returncode == 0, out + err
    return out


def rendered(folder, values, chart=CHART):
    text = finished(helm(folder, "template", "loans", chart, values=values))
    return {(own["kind"], own["metadata"]["name"]): own for own in yaml.safe_load_all(text) if own}


@pytest.mark.parametrize(
    "values",
    [
        LEAST,
        {"image": {"repository": "biasmon", "tag": "7"}, "existingConfigMap": "mine"},
        LEAST
        | {
            "configFiles": {"team-a.yml": "monitors: []"},
            "secrets": {"env": ["a", "1"], "files": ["a.b", "2"]},
            "env": [{"name": "TZ", "value": "UTC"}],
            "imagePullSecrets": [{"name": "pull"}],
            "serviceAccountName": "reader",
            "podAnnotations": {"a": "b"},
            "nodeSelector": {"pool": "batch"},
            "tolerations": [{"operator": "Exists"}],
            "affinity": {"podAntiAffinity": {}},
            "extraVolumes": [{"name": "logs", "persistentVolumeClaim": {"claimName": "logs"}}],
            "extraVolumeMounts": [{"name": "logs", "mountPath": "/logs"}],
            "migration": {"activeDeadlineSeconds": 2_000_000},
        },
    ],
    ids=["least", "own ConfigMap", "most"],
)
def test_the_manifests_fit_kubernetess_schemas(tmp_path, values):
    finished(helm(tmp_path, "lint", "--strict", CHART, values=values))
    manifests = rendered(tmp_path, values)
    (tmp_path / "all.yaml").write_text(yaml.safe_dump_all(manifests.values()))
    argv = [PROGRAMS / "kubernetes-validate", "--strict", tmp_path / "all.yaml"]
    ran = subprocess.run(argv, capture_output=True, text=True)
    assert (ran.returncode, ran.stdout.count("INFO")) == (0, len(manifests)), ran.stdout


@pytest.mark.parametrize(
    ("values", "said"),
    [
        ({"image": {"repository": ""}}, "Set image.repository"),
        ({"config": ""}, "--set-file config=monitors.yml"),
        ({"config": "monitors: []"}, "config has no store"),
        ({"config": {"store": "x"}}, "config"),
        ({"existingConfigMap": "mine"}, "Set it or them"),
        ({"configFiles": {"teams/a.yml": ""}}, "teams/a.yml"),
        ({"worker": 2}, "worker"),
        ({"workers": 0}, "workers"),
    ],
)
def test_bad_values_are_refused_by_name(tmp_path, values, said):
    process = helm(tmp_path, "template", "loans", CHART, values=LEAST | values)
    assert said in process.communicate(timeout=60)[1]
    assert process.returncode == 1


def test_a_packaged_chart_has_this_version_and_the_shipped_rules(tmp_path):
    finished(helm(tmp_path, "package", CHART))
    (package,) = tmp_path.glob("*.tgz")
    manifests = rendered(tmp_path, LEAST | guides_values(), package)
    (container,) = manifests["Deployment", "loans-biasmon"]["spec"]["template"]["spec"][
        "containers"
    ]
    assert container["image"] == f"registry.example.org/biasmon:{VERSION}"
    rules = RULES.read_text(encoding="utf-8")
    rules = rules.replace("http://localhost:3000", "https://grafana.example.org")
    rules = rules.replace(
        "http://localhost:9712/runbook", "https://wiki.example.org/biasmon-runbook"
    )
    assert manifests["PrometheusRule", "loans-biasmon"]["spec"] == yaml.safe_load(rules)


@pytest.fixture
def cluster():
    """With the namespace `risk`, and kinds that stand for the Prometheus Operator's."""
    with kubernetes() as server:
        labels = {"pod-security.kubernetes.io/enforce": "restricted"}
        server.call("/api/v1/namespaces", {"metadata": {"name": "risk", "labels": labels}})
        anything = {"type": "object", "x-kubernetes-preserve-unknown-fields": True}
        version = {"name": "v1", "served": True, "storage": True}
        for kind in ("ServiceMonitor", "PrometheusRule"):
            group, plural = "monitoring.coreos.com", f"{kind.lower()}s"
            spec = {
                "group": group,
                "scope": "Namespaced",
                "names": {"kind": kind, "plural": plural},
            }
            spec["versions"] = [version | {"schema": {"openAPIV3Schema": anything}}]
            definition = {"metadata": {"name": f"{plural}.{group}"}, "spec": spec}
            server.call("/apis/apiextensions.k8s.io/v1/customresourcedefinitions", definition)
            wait_for(lambda plural=plural: server.call(f"{OPERATOR}/{plural}"), kind)
        yield server


class Pod:
    """What a kubelet would do with a pod's template, under a folder and on loopback."""

    def __init__(self, cluster, template, root):
        # The namespace refuses a pod that falls short of the `restricted` standard.
        cluster.call(f"{CORE}/pods?dryRun=All", template | {"metadata": {"name": "trial"}})
        self.cluster, self.root, self.port = cluster, root, free_port()
        self.volumes = {volume["name"]: volume for volume in template["spec"]["volumes"]}
        (self.container,) = template["spec"]["containers"]
        assert self.container["securityContext"]["readOnlyRootFilesystem"]
        self.mounts = {own["mountPath"]: own["name"] for own in self.container["volumeMounts"]}
        self.env = {own["name"]: self.local(own["value"]) for own in self.container["env"]}
        for source in self.container["envFrom"]:
            self.env |= self.secret(source["secretRef"]["name"])
        here = {"0.0.0.0": "127.0.0.1", "9712": str(self.port)}
        (command,) = self.container["command"]
        self.argv = [
            PROGRAMS / command,
            *(here.get(a, self.local(a)) for a in self.container["args"]),
        ]
        self.mount()

    def local(self, text):
        return re.sub("|".join(self.mounts), lambda path: f"{self.root}{path[0]}", text)

    def secret(self, name):
        data = self.cluster.call(f"{CORE}/secrets/{name}")["data"]
        return {key: base64.b64decode(own).decode() for key, own in data.items()}

    def mount(self):
        """Each file is a link through `..data`, which is swapped for an update."""
        for path, name in self.mounts.items():
            folder, volume = Path(self.local(path)), self.volumes[name]
            folder.mkdir(parents=True, exist_ok=True)
            if "emptyDir" in volume:
                continue
            if "secret" in volume:
                files = self.secret(volume["secret"]["secretName"])
            else:
                files = self.cluster.call(f"{CORE}/configmaps/{volume['configMap']['name']}")[
                    "data"
                ]
            fresh = Path(tempfile.mkdtemp(prefix="..", dir=folder))
            for key, text in files.items():
                (fresh / key).write_text(self.local(text))
            (folder / "..next").symlink_to(fresh.name)
            (folder / "..next").replace(folder / "..data")
            for key in files.keys() - {own.name for own in folder.iterdir()}:
                (folder / key).symlink_to(f"..data/{key}")

    def read_only_files(self):
        return {own for own in self.root.rglob("*") if not own.is_relative_to(self.root / "tmp")}

    @contextmanager
    def started(self):
        env = self.env | {"PYTHONPATH": str(ROOT)}
        with running(self.argv, self.root.with_suffix(".log"), env, self.root) as process:
            yield process

    def get(self, path):
        with open_url(f"http://127.0.0.1:{self.port}{path}", timeout=30) as answer:
            return answer.read().decode()


def test_it_migrates_then_scans_with_its_secrets_and_reloads_on_an_upgrade(
    cluster, production, tmp_path
):
    url = production.database.url
    production.load(decisions({"a": (4, 5), "d": (2, 5)}))  # DI is 2/5 over 4/5
    secrets = {"biasmon-store": {"BIASMON_STORE_URL": url}, "ml-log": {"password": f"{PASSWORD}\n"}}
    for name, data in secrets.items():
        cluster.call(f"{CORE}/secrets", {"metadata": {"name": name}, "stringData": data})
    production.store = "${BIASMON_STORE_URL}"
    source = {"url": url.replace(PASSWORD, "${file:/run/secrets/ml-log/password}")}
    target = ("--kubeconfig", cluster.kubeconfig, "--namespace", "risk")

    def release(name):
        """Installs or upgrades with one monitor, and runs the job that Helm waits for."""
        production.write(production.monitor(name=name, source=source, window={"rows": 10}))
        before = cluster.call(DEPLOYMENT)
        options = (*target, "--set-file", f"config={production.config}")
        with helm(
            tmp_path, "upgrade", "--install", "loans", CHART, *options, values=guides_values()
        ) as process:
            try:
                job = wait_for(lambda: cluster.call(JOB), "the migration's job")
                pod = Pod(cluster, job["spec"]["template"], tmp_path / f"job-{name}")
                assert f"name: {name}" in (pod.root / "etc/biasmon/monitors.yml").read_text()
                with pod.started() as migration:
                    assert migration.wait(120) == 0, pod.root.with_suffix(".log").read_text()
                assert cluster.call(DEPLOYMENT) == before
                now = job["metadata"]["creationTimestamp"]
                done = [
                    {"type": own, "status": "True"} for own in ("SuccessCriteriaMet", "Complete")
                ]
                status = {
                    "startTime": now,
                    "completionTime": now,
                    "succeeded": 1,
                    "conditions": done,
                }
                cluster.call(f"{JOB}/status", {"status": status}, "PATCH")
                finished(process)
            finally:
                process.kill()
        return job["spec"]["template"], cluster.call(DEPLOYMENT)["spec"]["template"]

    def scanned(name):
        line = f'biasmon_metric_value{{facet="g",group="d",metric="DI",monitor="{name}"}} 0.5\n'
        wait_for(lambda: line in pod.get(endpoint["path"]), f"the DI of {name}")

    job, daemon = release("cards")
    service = cluster.call(f"{CORE}/services/loans-biasmon")
    watched = cluster.call(f"{OPERATOR}/servicemonitors/loans-biasmon")["spec"]
    (endpoint,), (port,) = watched["endpoints"], service["spec"]["ports"]
    assert watched["selector"]["matchLabels"].items() <= service["metadata"]["labels"].items()
    selector = service["spec"]["selector"].items()
    assert [selector <= own["metadata"]["labels"].items() for own in (daemon, job)] == [True, False]
    assert service["spec"]["publishNotReadyAddresses"]
    assert [(own["targetLabel"], own["replacement"]) for own in endpoint["relabelings"]] == [
        ("job", "biasmon")
    ]

    pod = Pod(cluster, daemon, tmp_path / "daemon")
    (listening,) = pod.container["ports"]
    assert (endpoint["port"], port["targetPort"]) == (port["name"], listening["name"])
    assert str(listening["containerPort"]) in pod.container["args"]
    files = pod.read_only_files()
    with pod.started() as process:
        scanned("cards")
        for probe in ("startupProbe", "livenessProbe", "readinessProbe"):
            assert pod.get(pod.container[probe]["httpGet"]["path"])
        assert pod.read_only_files() == files

        assert release("autos")[1] == daemon  # so no pod would be replaced
        pod.mount()
        scanned("autos")
        process.terminate()
        assert process.wait(30) == 0  # a pod's default grace
    assert PASSWORD not in pod.root.with_suffix(".log").read_text()

    finished(helm(tmp_path, "uninstall", "loans", *target))
    assert [cluster.call(path) for path in (JOB, DEPLOYMENT)] == [None, None]
    assert cluster.call(f"{CORE}/configmaps")["items"] == []
