"""A database's URL as it is written, or from the Airflow Connection that it names."""

import json
import logging
import re
import sys
import threading
import warnings
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stdout
from importlib.util import find_spec
from pathlib import Path
from typing import Any
from urllib.parse import quote, urlencode

from monitor.config.document import UnsetVariableError, expand
from monitor.core.errors import InputError
from monitor.core.wording import quoted

# A Connection's extras also hold settings for Airflow's hooks, which a driver would refuse.
_LIBPQ_OPTION = re.compile(
    r"ssl(mode|negotiation|compression|cert|certmode|key|password|rootcert|crl|crldir|sni)"
    r"|ssl_(min|max)_protocol_version|require(ssl|peer|_auth)|channel_binding|krbsrvname"
    r"|gss(encmode|lib|delegation)|hostaddr|passfile|service|options|application_name"
    r"|connect_timeout|keepalives(_idle|_interval|_count)?|tcp_user_timeout"
    r"|target_session_attrs|load_balance_hosts"
)
_PYMYSQL_OPTION = re.compile(r"ssl_(ca|capath|cert|key|cipher|check_hostname)|unix_socket")
_MYSQL_MODES = {
    "DISABLED": {"ssl_disabled": "true"},
    "PREFERRED": {},
    "REQUIRED": {"ssl_check_hostname": "false"},  # any TLS option makes PyMySQL insist on TLS
    "VERIFY_CA": {"ssl_check_hostname": "false"},
    "VERIFY_IDENTITY": {"ssl_check_hostname": "true"},
}
_ONE_LOOK_UP = threading.Lock()


def resolve(text: str, place: str, folder: Path | None = None) -> str:
    """The URL with its secrets filled in. `airflow://ID` gives that of a Connection."""
    url = expand(text, place, folder).strip()
    if not url.startswith("airflow://"):
        return url
    if not (named := re.fullmatch(r"airflow://([\w#!().-]+)/?", url)):
        raise InputError(
            f"{place} names no Airflow Connection. Write airflow://CONN_ID and nothing more; "
            "the login and options belong in the Connection."
        )
    uses = f"{place} uses the Airflow Connection {quoted(named[1])}"
    return _url(_look_up(named[1], uses), uses)


@contextmanager
def _logging_kept() -> Iterator[None]:
    """Outside its own processes, Airflow would take over the logs and write them to stdout."""
    with _ONE_LOOK_UP, redirect_stdout(sys.stderr):
        before = logging.root.handlers[:], logging.root.level, warnings.showwarning
        try:
            yield
        finally:
            logging.root.handlers, level, warnings.showwarning = before
            logging.root.setLevel(level)


@_logging_kept()
def _look_up(name: str, uses: str) -> Any:
    if not find_spec("airflow"):
        raise UnsetVariableError(
            f'{uses}, but Airflow is not installed here. Run pip install ".[airflow]" in a clone '
            "of biasmon, or give the URL as ${NAME} or ${file:PATH}."
        )
    from airflow.sdk import Connection  # slow to import
    from airflow.sdk.exceptions import AirflowNotFoundException

    try:
        return Connection.get(name)
    except AirflowNotFoundException:
        problem = "which was not found, or is malformed"
    except Exception as error:  # whose text may quote the Connection
        problem = f"which Airflow would not give ({type(error).__name__})"
    raise UnsetVariableError(
        f"{uses}, {problem}. Only a task can read those in Airflow's database. Elsewhere, set "
        f"AIRFLOW_CONN_{name.upper()}, or configure Airflow's secrets backend."
    )


def _url(connection: Any, uses: str) -> str:
    """Airflow's own `get_uri` drops TLS options, or packs them where no driver looks."""
    extra, host = _mapping(connection.extra, uses), connection.host or ""
    if extra.get("iam") in (True, "true", "True"):
        raise InputError(f"{uses}, which signs in through IAM. Use one with a password.")
    if connection.conn_type in ("postgres", "postgresql"):
        extra |= _mapping(extra.get("sqlalchemy_query"), uses)
        scheme, options = "postgresql", _matching(extra, _LIBPQ_OPTION)
        if host.startswith("/"):  # a socket's folder
            options["host"], host = host, ""
    elif connection.conn_type in ("mysql", "mariadb"):
        scheme, options = "mysql", _mysql_options(extra, uses)
    else:
        raise InputError(
            f"{uses}, whose type is {quoted(str(connection.conn_type))}. Use one of type postgres "
            "or mysql, or give the URL as ${NAME} or ${file:PATH}."
        )
    user, password, database = (
        quote(str(part or ""), safe="")
        for part in (connection.login, connection.password, connection.schema)
    )
    login = f"{user}:{password}@" if password else user and f"{user}@"
    address = f"[{host}]" if host.count(":") > 1 and not host.startswith("[") else host
    address += f":{connection.port}" if connection.port else ""
    query = urlencode(options, quote_via=quote)
    return f"{scheme}://{login}{address}/{database}{query and '?'}{query}"


def _mysql_options(extra: dict[str, Any], uses: str) -> dict[str, str]:
    """From the spellings of both of the clients that Airflow's MySQL hook has."""
    extra |= {f"ssl_{key}": own for key, own in _mapping(extra.get("ssl"), uses).items()}
    mode = str(extra.get("ssl_mode") or "PREFERRED").upper()
    for flag, meant in (
        ("ssl_verify_cert", "VERIFY_CA"),
        ("ssl_verify_identity", "VERIFY_IDENTITY"),
    ):
        mode = meant if str(extra.get(flag)).lower() in ("true", "1") else mode
    options = _matching(extra, _PYMYSQL_OPTION)
    if mode not in _MYSQL_MODES:
        raise InputError(f"{uses}, whose ssl_mode is unknown. Use {', '.join(_MYSQL_MODES)}.")
    if mode.startswith("VERIFY") and not options.keys() & {"ssl_ca", "ssl_capath"}:
        raise InputError(
            f"{uses}, which verifies the server but names no certificate authority. Add "
            '"ssl": {"ca": "/path/ca.pem"} to its extra.'
        )
    return options | _MYSQL_MODES[mode]


def _matching(extra: dict[str, Any], names: re.Pattern[str]) -> dict[str, str]:
    return {
        key: str(int(own) if isinstance(own, bool) else own)
        for key, own in extra.items()
        if names.fullmatch(key) and own not in (None, "")
    }


def _mapping(given: Any, uses: str) -> dict[str, Any]:
    """An error where Airflow would go on with nothing, as that would drop TLS in silence."""
    try:
        return dict((json.loads(given) if given and isinstance(given, str) else given) or {})
    except (ValueError, TypeError):
        raise InputError(
            f"{uses}, whose extra is malformed. Write it, and any ssl or sqlalchemy_query in it, "
            "as a JSON object."
        ) from None
