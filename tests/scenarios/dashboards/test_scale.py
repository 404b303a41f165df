"""One monitor's page reads that monitor's measurements, however many others the store holds."""

import os

from monitor.store import schema
from tests.project import day, days
from tests.scenarios.dashboards.grafana import Viewer, load

MONITORS = 200
CLONED = (
    *(schema.series, schema.scan, schema.window, schema.revision, schema.judgement),
    *(schema.measurement, schema.group_size, schema.event, schema.window_state),
    *(schema.monitor, schema.standing),
)


def clone(database):
    """Copies the only monitor. Copies are interleaved, as years of daily scans leave them."""
    for table in CLONED:
        values = [
            f"{name} || copy"
            if name in ("monitor", "name")
            else f"{name} * 100000 + copy"
            if name == "id" or name.endswith("_id")
            else "''"
            if name in ("cube", "pairs")
            else name
            for name in (column.name for column in table.columns)
        ]
        names = ", ".join(column.name for column in table.columns)
        first = next(iter(table.columns)).name
        database.execute(
            "SET session_replication_role = replica;"  # skips the slow checks of foreign keys
            f"INSERT INTO {table.name} ({names}) SELECT {', '.join(values)} "
            f"FROM {table.name}, generate_series(1, {MONITORS - 1}) copy ORDER BY {first}, copy"
        )
    database.execute(f"ANALYZE; ALTER DATABASE {database.name} SET jit = off")


def rows_read(plan, table):
    per_loop = plan["Actual Rows"] + plan.get("Rows Removed by Filter", 0)
    own = per_loop * plan["Actual Loops"] if plan.get("Relation Name") == table else 0
    return own + sum(rows_read(child, table) for child in plan.get("Plans", ()))


def test_a_page_reads_only_its_own_monitors_measurements(production):
    """docs/how-it-works/performance.md uses a larger STORE_SIZE, which takes minutes to fill."""
    windows, groups = map(int, os.environ.get("STORE_SIZE", "10x5").split("x"))
    counts = {"a": (30, 40)} | {f"g{n}": (30 if n else 3, 40) for n in range(groups)}
    log = days(range(windows), counts)
    production.load(log.assign(product=log["id"] % 3))
    production.configure(strata="product")
    production.scan(windows)
    clone(production.database)
    plans = []

    class Explaining(Viewer):
        def run(self, sql, **repeated):
            explain = f"EXPLAIN (ANALYZE, FORMAT JSON) {self.interpolate(sql, **repeated)}"
            plans.append(self.database.execute(explain)[0][0][0])
            return super().run(sql, **repeated)

    page = load("biasmon-monitor")
    viewer = Explaining(production.database, page, day(0), day(windows), {"monitor": "loans77"})
    assert len(viewer.options["monitor"]) == MONITORS
    assert len(viewer.everything()["DI"]["value"]) == windows
    times = [plan["Planning Time"] + plan["Execution Time"] for plan in plans]
    print(f"{len(times)} queries: {sum(times):.0f} ms in all, {max(times):.0f} ms at most")
    most = max(rows_read(plan["Plan"], "biasmon_measurement") for plan in plans)
    (stored,) = production.database.execute("SELECT count(*) FROM biasmon_measurement")[0]
    assert 0 < most <= stored / MONITORS
