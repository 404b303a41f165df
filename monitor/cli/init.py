"""`biasmon init` and `biasmon import-clarify`: drafting a configuration."""

import os
import re
from pathlib import Path
from typing import Annotated

import typer

from monitor.cli.options import DEFAULT_CONFIG, ConfigPath
from monitor.cli.output import say
from monitor.core.errors import InputError, masked

_URL_VARIABLE, _ATTRIBUTES_VARIABLE = "BIASMON_SOURCE_URL", "BIASMON_ATTRIBUTES_URL"


def init(
    file: Annotated[
        Path | None, typer.Argument(help="A log in a file, a folder or a glob.")
    ] = None,
    url: Annotated[str | None, typer.Option(envvar=_URL_VARIABLE, help="A database URL.")] = None,
    table: Annotated[str | None, typer.Option(help="The prediction log there.")] = None,
    attributes: Annotated[
        str | None, typer.Option(help="The table, or file, of protected attributes.")
    ] = None,
    attributes_url: Annotated[
        str | None, typer.Option(envvar=_ATTRIBUTES_VARIABLE, help="Their database, if another.")
    ] = None,
    outcomes: Annotated[str | None, typer.Option(help="The table, or file, of outcomes.")] = None,
    config_path: ConfigPath = DEFAULT_CONFIG,
    force: Annotated[bool, typer.Option("--force", help="Replace an existing file.")] = False,
) -> None:
    """Draft a configuration from a table or a file."""
    from monitor.onboarding.draft import UNKNOWN, draft_config
    from monitor.onboarding.profile import Profile, profile_file, profile_table

    if bool(file) == bool(table) or (table and not url):
        raise InputError("Name the log: either a file, or a table with --url and --table.")
    _check_free(config_path, force=force)
    url = url if table else None

    def profile(name: str, database: str | None) -> Profile:
        if database and not (Path(name).is_file() or "/" in name):
            return profile_table(database, name)
        return profile_file(Path(name), _as_written(Path(name), config_path))

    log = profile_table(url, table) if url and table else profile(str(file), None)
    people = profile(attributes, attributes_url or url) if attributes else None
    results = profile(outcomes, url) if outcomes else None
    given = {people.url if people else None: _ATTRIBUTES_VARIABLE, url: _URL_VARIABLE}
    secret = {own: name for own, name in given.items() if own and _may_hold_a_secret(own)}
    written = {own: f"${{{secret[own]}}}" if own in secret else own for own in given if own}
    _write(config_path, draft_config(log, people, results, written))
    say(f"Wrote {config_path}. Confirm the guesses, replace each {UNKNOWN}, and run `check`.")
    for name in (name for own, name in secret.items() if own != os.environ.get(name)):
        say(f"The URL holds a password, so it isn't in the file: export it as {name}.")


def _may_hold_a_secret(url: str) -> bool:
    options = url.partition("?")[2]
    return masked(url) != url or bool(re.search("(?i)pwd|password|secret|token|_key|cred", options))


def _as_written(path: Path, config_path: Path) -> str:
    from monitor.sources.files.formats import s3

    remote = s3.address(path)
    return f"s3://{remote}" if remote else os.path.relpath(path, config_path.parent)


def import_clarify(
    file: Annotated[Path, typer.Argument(help="Clarify's analysis_config.json.")],
    data: Annotated[
        Path | None, typer.Option(help="The data, to name columns and tell values from thresholds.")
    ] = None,
    config_path: ConfigPath = DEFAULT_CONFIG,
    force: Annotated[bool, typer.Option("--force", help="Replace an existing file.")] = False,
) -> None:
    """Draft a configuration from a SageMaker Clarify analysis."""
    from monitor.onboarding.clarify.analysis import read_analysis
    from monitor.onboarding.clarify.draft import draft_monitor
    from monitor.onboarding.draft import UNKNOWN
    from monitor.onboarding.profile import profile_file

    _check_free(config_path, force=force)
    analysis = read_analysis(file)
    profile = profile_file(data, _as_written(data, config_path)) if data else None
    text, notes = draft_monitor(analysis, profile)
    _write(config_path, text)
    for title, own in notes.sections().items():
        say(title)
        for note in own:
            say(f"- {note}")
    say(f"Wrote {config_path}. Confirm the guesses, replace each {UNKNOWN}, and run `check`.")


def _check_free(path: Path, *, force: bool) -> None:
    if path.exists() and not force:
        raise InputError(f"{path} exists. Name another with --config, or add --force.")


def _write(path: Path, text: str) -> None:
    try:
        path.write_text(text, encoding="utf-8")
    except OSError as error:
        raise InputError(f"Can't write {path}: {error.strerror}. Use --config.") from None
    print(text)
