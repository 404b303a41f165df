"""`${file:...}`, from the text of a value to a database that checks the password."""

import pytest

from monitor.config import load_config
from monitor.config.document import UnsetVariableError, expand
from monitor.core.errors import InputError
from monitor.sources.sql.snapshot import connect
from tests.project import decisions

AWKWARD, ENCODED = "p@ss/w:rd%41 é#?&", "p%40ss%2Fw%3Ard%2541%20%C3%A9%23%3F%26"


@pytest.mark.parametrize(
    ("content", "expected"),
    [
        (b"s3cret", "s3cret"),
        (b"s3cret\n", "s3cret"),
        (b"\xef\xbb\xbfs3cret\r\n", "s3cret"),
        ("sécret\r\n".encode("utf-16"), "sécret"),
        (b" two\nlines \n\n", " two\nlines "),
        (b"${HOME} ${file:s}", "${HOME} ${file:s}"),
    ],
)
def test_a_file_gives_its_text_as_it_is_but_for_the_last_line_break(tmp_path, content, expected):
    (tmp_path / "s").write_bytes(content)
    assert expand(f"<${{file:{tmp_path}/s}}>", "here") == f"<{expected}>"


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("postgresql://u:${file:s}@h/d", f"postgresql://u:{ENCODED}@h/d"),
        ("mysql+pymysql://${file:s}:${file:./s}@h", f"mysql+pymysql://{ENCODED}:{ENCODED}@h"),
        ("postgresql://${NO:-u}:${file:s}@${NO:-h}", f"postgresql://u:{ENCODED}@h"),
        ("postgresql://h/d?a=1&password=${file:s}", f"postgresql://h/d?a=1&password={ENCODED}"),
        ("postgresql://u:${RAW}@h", "postgresql://u:a%40b@h"),
        ("${file:s}", AWKWARD),
        ("slack://${file:s}", f"slack://{AWKWARD}"),
        ("sqlite:///${file:s}", f"sqlite:///{AWKWARD}"),
        ("${file:${FOLDER}/s}", AWKWARD),
        ("${file: s }", AWKWARD),
        ("${file:absent:-a:b} ${file:s:-a}", f"a:b {AWKWARD}"),
        ("$${file:s}", "${file:s}"),
        ("${file:-a variable called file}", "a variable called file"),
    ],
)
def test_only_a_file_inside_a_urls_login_or_option_is_encoded(
    tmp_path, monkeypatch, text, expected
):
    (tmp_path / "s").write_text(AWKWARD, encoding="utf-8")
    monkeypatch.setenv("FOLDER", str(tmp_path))
    monkeypatch.setenv("RAW", "a%40b")
    assert expand(text, "here", tmp_path) == expected


@pytest.mark.parametrize(
    ("content", "name", "kind", "said"),
    [
        (b"", "absent", UnsetVariableError, "absent, which can't be read: No such file"),
        (b"", ".", UnsetVariableError, "can't be read: Is a directory"),
        (b"\n", "s", UnsetVariableError, "s, which is empty. Put the value in it."),
        (b"s3cret\xe9", "s", InputError, "Save the value alone in it, as UTF-8."),
        (b"s3cret" * 400_000, "s", InputError, "is not a short text"),
        (b"", "", InputError, "needs a file's whole path"),
    ],
    ids=["missing", "folder", "empty", "latin-1", "long", "no path"],
)
def test_a_bad_file_is_named_and_never_quoted(tmp_path, content, name, kind, said):
    (tmp_path / "s").write_bytes(content)
    with pytest.raises(InputError, match=r"^here ") as raised:
        expand(f"${{file:{name}}}", "here", tmp_path)
    assert raised.type is kind
    assert said in str(raised.value)
    assert "s3cret" not in str(raised.value)


def test_a_relative_path_leads_from_the_file_that_it_is_written_in(files):
    team = files.folder / "team"
    team.mkdir()
    source = {"url": "${file:url}", "query": "SELECT 1"}
    files.write(files.monitor(owner="${file:owner}", source=source))
    files.config.rename(team / "loans.yml")
    files.config.write_text("store: ${file:url}\ninclude: ['${file:teams}']\n")
    secrets = {"url": "sqlite:///s.db", "teams": "team/*.yml", "team/owner": "fraud"}
    for name, text in (secrets | {"team/url": "postgresql:///log"}).items():
        (files.folder / name).write_text(text)
    config = load_config(files.config)
    (monitor,) = config.monitors
    assert (config.store_url(), monitor.owner) == ("sqlite:///s.db", "fraud")
    assert monitor.url_of("source") == "postgresql:///log"


def test_a_missing_file_stops_only_what_needs_it(files):
    source = {"url": "${file:absent}", "query": "SELECT 1"}
    files.write(files.monitor(source=source), files.monitor(name="b", owner="${file:absent}"))
    files.ok("migrate")
    assert [files.gauge("config_valid", monitor=name) for name in ("loans", "b")] == [[1], [0]]
    ran = files.run("scan", "-m", "loans")
    assert ran.status == 2
    assert f"source.url uses the file {files.folder}/absent, which can't be read" in ran.err

    files.config.write_text("store: ${file:absent}\n" + files.config.read_text())
    notes = files.json("check", "--offline")
    levels = [(note["monitor"], note["level"]) for note in notes if note["topic"] != "limits"]
    assert levels == [(None, "ok"), ("loans", "ok"), ("b", "warning")]


def test_a_rotated_password_is_used_by_a_configuration_that_is_already_loaded(production, postgres):
    database, secret = production.database, production.folder / "password"
    role = f"reader_{database.name}"
    production.load(decisions({"a": (4, 5), "d": (2, 5)}))
    database.execute(f"CREATE ROLE {role} LOGIN; GRANT SELECT ON log TO {role}")
    url = f"postgresql://{role}:${{file:password}}@127.0.0.1:{postgres.port}/{database.name}"
    production.configure(source={"url": url})
    monitor = load_config(production.config).monitor("loans")
    for password in ("first", AWKWARD):
        database.execute(f"ALTER ROLE {role} PASSWORD %s", [password])
        secret.write_text(f"{password}\n", encoding="utf-8")
        with connect(monitor, "source") as (_, connection):
            assert connection.exec_driver_sql("SELECT current_user").scalar() == role
    production.scan(1)
    assert production.result("DI")["value"] == 0.5  # 2/5 over 4/5
    assert "p@ss" not in str(production.dump())
    assert "p%40ss" not in str(production.dump())
