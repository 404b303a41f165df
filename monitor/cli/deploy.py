"""`biasmon migrate` and `biasmon dags`: the two steps of a deployment."""

from monitor.cli.options import DEFAULT_CONFIG, ConfigPath, UnusedConfig
from monitor.cli.output import printable


def migrate(config_path: ConfigPath = DEFAULT_CONFIG) -> None:
    """Create or upgrade the store's tables."""
    from monitor.config import load_config
    from monitor.store.connection import LATEST_FORMAT, Store

    store = Store(load_config(config_path))
    before = store.migrate()
    done = {None: "was created", LATEST_FORMAT: "was up to date"}.get(before, "was upgraded")
    print(printable(f"The store at {store.label} {done}, at format {LATEST_FORMAT}."))


def dags(config_path: UnusedConfig = DEFAULT_CONFIG) -> None:
    """Print the path of the Airflow DAG file, to copy or link into Airflow's dags folder."""
    from monitor.core.installation import shipped

    print(shipped("dags") / "biasmon_dags.py")
