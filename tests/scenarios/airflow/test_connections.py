"""`airflow://` URLs, through real Airflow to servers that insist on TLS."""

import json
import sys
from urllib.parse import urlsplit

import pytest

from tests.project import Project, day, decisions
from tests.servers.airflow import install_airflow, with_metadata_in
from tests.servers.mysql import mysql
from tests.servers.postgres import PASSWORD, Postgres
from tests.servers.tls import certificate

AWKWARD = "never@print/me:%41?"
LOG = decisions({"a": (4, 5), "d": (2, 5)})  # DI is 2/5 over 4/5


@pytest.fixture(scope="module")
def own():
    with certificate() as files:
        yield files


@pytest.fixture(scope="module")
def stranger():
    with certificate("DNS:elsewhere.example") as files:
        yield files


@pytest.fixture(scope="module")
def secure(own):
    with Postgres() as server:
        server.require_tls(*own)
        server.database().execute("CREATE ROLE app LOGIN SUPERUSER PASSWORD %s", [AWKWARD])
        yield server


def connection(url, kind="postgres", login="app", password=AWKWARD, **extra):
    """As JSON, with a setting that only Airflow's hook understands."""
    parts = urlsplit(url)
    where = {"host": "127.0.0.1", "port": parts.port, "schema": parts.path[1:]}
    who = {"conn_type": kind, "login": login, "password": password}
    return json.dumps(who | where | {"extra": {"cursor": "dictcursor"} | extra})


def monitors(project, *names):
    sources = {name: {"url": f"airflow://{name}"} for name in names}
    project.write(
        *(project.monitor(name=n, source=own, window={"rows": 10}) for n, own in sources.items())
    )


def scanned_outside_airflow(project, names, **variables):
    """The monitors that have the right result, and the errors."""
    monitors(project, *names)
    variables = {f"AIRFLOW_CONN_{n.upper()}": own for n, own in names.items() if own} | variables
    variables["AIRFLOW_HOME"] = str(project.folder / "airflow")
    process = project.spawn("scan", "--now", day(1).isoformat(), "--format", "json", env=variables)
    out, err = process.communicate(timeout=120)
    json.loads(out)  # Airflow logs to stdout if it is left to
    assert [text for text in ("Traceback", "never@", "never%40", PASSWORD) if text in err] == []
    return {own["monitor"] for own in project.results(metric="DI", value=0.5)}, err


@pytest.mark.slow
def test_a_task_reads_its_source_and_store_through_connections(secure, own, database, tmp_path):
    source = secure.create_database()
    project = Project(tmp_path, source, source.url)
    project.load(LOG)
    project.configure()
    project.store = "airflow://store"
    monitors(project, "ml_log")
    airflow = with_metadata_in(database, install_airflow(tmp_path / "airflow", project.config))
    verified = connection(source.url, sslmode="verify-full", sslrootcert=str(own[0]))
    for name in ("ml_log", "store"):
        airflow.ok("connections", "add", name, "--conn-json", verified)
    log = airflow.ok("dags", "test", "biasmon_ml_log")
    assert database.execute("SELECT state FROM task_instance") == [("success",)], log
    project.store = source.url
    monitors(project, "ml_log")
    assert project.result("DI")["value"] == 0.5
    kept = log + str(database.execute("SELECT value FROM xcom")) + str(project.dump())
    assert [text for text in ("never@", "never%40") if text in kept] == []


@pytest.mark.slow
def test_outside_a_task_variables_and_a_secrets_backend_serve(secure, own, stranger, tmp_path):
    project = Project(tmp_path, secure.create_database())
    project.load(LOG)
    url, trusted = project.database.url, {"sslmode": "verify-full", "sslrootcert": str(own[0])}
    untrusted = trusted | {"sslrootcert": str(stranger[0])}
    vault = tmp_path / "connections.json"
    vault.write_text(f'{{"backend": {connection(url, **trusted)}}}')
    names = {
        "as_json": connection(url, **trusted),
        "as_uri": f"{url}?sslmode=require&cursor=dictcursor",
        "backend": None,
        "untrusted": connection(url, **untrusted),
        "nested": connection(url, sqlalchemy_query=untrusted),
        "plain": connection(url, sslmode="disable"),
        "absent": None,
        "web": connection(url, "http"),
        "iam": connection(url, iam=True),
        "garbled": connection(url, sqlalchemy_query="sslmode=require"),
    }
    good, err = scanned_outside_airflow(
        project,
        names,
        AIRFLOW__SECRETS__BACKEND="airflow.secrets.local_filesystem.LocalFilesystemBackend",
        AIRFLOW__SECRETS__BACKEND_KWARGS=json.dumps({"connections_file_path": str(vault)}),
    )
    assert good == {"as_json", "as_uri", "backend"}, err
    for name, said in {
        "untrusted": "certificate verify failed",
        "nested": "certificate verify failed",
        "plain": "no encryption",
        "absent": "set AIRFLOW_CONN_ABSENT, or configure",
        "web": 'whose type is "http"',
        "iam": "signs in through IAM",
        "garbled": "whose extra is malformed",
    }.items():
        assert any(name in line and said in line for line in err.splitlines()), (name, err)


@pytest.mark.slow
def test_mysqls_modes_of_tls_mean_what_they_do_to_its_own_client(own, stranger, tmp_path):
    """The server's certificate is for another host."""
    tls = (f"--ssl-cert={stranger[0]}", f"--ssl-key={stranger[1]}")
    with mysql("mariadb", *tls) as secure, mysql("mariadb") as plain:
        project, clear = Project(tmp_path, secure()), plain()
        project.load(LOG)
        clear.load("log", LOG)
        project.database.execute("ALTER USER tests@'127.0.0.1' REQUIRE SSL")

        def given(url=project.database.url, **extra):
            return connection(url, "mysql", "tests", PASSWORD, **extra)

        signer, other = {"ca": str(stranger[0])}, {"ca": str(own[0])}
        names = {
            "required": given(ssl_mode="REQUIRED"),
            "authority": given(ssl_mode="VERIFY_CA", ssl=signer),
            "as_text": given(ssl_mode="verify_ca", ssl=json.dumps(signer)),
            "connector": given(ssl_verify_cert=True, ssl_ca=signer["ca"]),
            "no_tls_asked": given(clear.url),
            "no_tls_offered": given(clear.url, ssl_mode="REQUIRED"),
            "disabled": given(ssl_mode="DISABLED"),
            "identity": given(ssl_mode="VERIFY_IDENTITY", ssl=signer),
            "untrusted": given(ssl_mode="VERIFY_CA", ssl=other),
            "no_authority": given(ssl_mode="VERIFY_CA"),
        }
        good, err = scanned_outside_airflow(project, names)
    assert good == {"required", "authority", "as_text", "connector", "no_tls_asked"}, err
    assert "names no certificate authority" in err


@pytest.mark.parametrize(
    ("url", "said"),
    [
        ("airflow://ml_log", "but Airflow is not installed here"),
        ("airflow://", "Write airflow://CONN_ID and nothing more"),
        (f"airflow://u:{PASSWORD}@ml_log", "Write airflow://CONN_ID and nothing more"),
    ],
)
def test_a_url_that_cannot_be_looked_up_says_why(files, monkeypatch, url, said):
    monkeypatch.setitem(sys.modules, "airflow", None)
    files.write(files.monitor(source={"url": url, "query": "SELECT 1"}))
    ran = files.run("scan")
    assert (ran.status, said in ran.err, PASSWORD in ran.err) == (2, True, False), ran.err
