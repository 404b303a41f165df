"""The libraries that training needs, which the base install leaves out."""

from importlib import import_module
from typing import Any

from monitor.core.errors import InputError

_PACKAGES = {"sklearn": "scikit-learn", "imblearn": "imbalanced-learn", "xgboost": "xgboost"}


def library(module: str) -> Any:
    try:
        return import_module(module)
    except ImportError:
        raise InputError(
            f"This needs {_PACKAGES[module.partition('.')[0]]}. Run "
            'pip install ".[mitigation]" in a clone of biasmon.'
        ) from None
