"""This copy of biasmon: its version, and where its migrations, DAG file and runbook are."""

from importlib.metadata import version
from pathlib import Path
from typing import Literal

VERSION = version("biasmon")


def shipped(folder: Literal["migrations", "dags", "docs"]) -> Path:
    package = Path(__file__).resolve().parents[1]
    installed = package / "_shipped" / folder
    return installed if installed.is_dir() else package.parent / folder
