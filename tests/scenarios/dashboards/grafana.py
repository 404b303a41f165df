"""What Grafana does to a dashboard's queries before and after Postgres runs them."""

import json
import re
from collections import defaultdict
from contextlib import closing
from dataclasses import dataclass
from datetime import datetime

from psycopg2.extras import RealDictCursor

from tests.paths import ROOT
from tests.servers.postgres import Database

FOLDER = ROOT / "deploy" / "grafana"


def load(uid):
    return json.loads((FOLDER / "dashboards" / f"{uid}.json").read_text(encoding="utf-8"))


def panels(page):
    return [panel for panel in page["panels"] if panel["type"] != "row"]


def rows(database, sql):
    with closing(database.connect()) as connection:
        cursor = connection.cursor(cursor_factory=RealDictCursor)
        cursor.execute(sql)
        return [dict(row) for row in cursor]


@dataclass
class Viewer:
    """Someone with a dashboard open. `chosen` holds its variables' values."""

    database: Database
    page: dict
    start: datetime
    end: datetime
    chosen: dict

    def __post_init__(self):
        """Variables that the URL didn't set take their first option, or all of them."""
        self.options = {}
        for variable in self.page["templating"].get("list", ()):
            found = [value for row in self.run(variable["query"]) for value in row.values()]
            self.options[variable["name"]] = found
            if not variable["includeAll"]:
                self.chosen.setdefault(variable["name"], next(iter(found), ""))

    def interpolate(self, sql, **repeated):
        values = self.chosen | repeated

        def sqlstring(match):
            return "'" + values[match[1]].replace("'", "''").replace('"', '\\"') + "'"

        def macro(match):
            assert match[1] == "__timeFilter"
            return f"{match[2]} BETWEEN '{self.start.isoformat()}' AND '{self.end.isoformat()}'"

        sql = re.sub(r"\$\{(\w+):sqlstring\}", sqlstring, sql)
        sql = re.sub(r"\$(\w+)\(([^)]*)\)", macro, sql)
        assert "$" not in sql
        return sql

    def run(self, sql, **repeated):
        return rows(self.database, self.interpolate(sql, **repeated))

    def panel(self, title, **repeated):
        """A table's rows, or a graph's {series: {time: value}}."""
        (target,) = next(p for p in panels(self.page) if p["title"] == title)["targets"]
        found = self.run(target["rawSql"], **repeated)
        return _wide(found) if target["format"] == "time_series" else found

    def everything(self):
        """What each SQL panel, each of its repeats and each annotation shows."""
        shown = {}
        for panel in panels(self.page):
            title, name = panel["title"], panel.get("repeat")
            if name:
                shown |= {value: self.panel(title, **{name: value}) for value in self.options[name]}
            elif "rawSql" in panel["targets"][0]:
                shown[title] = self.panel(title)
        for annotation in self.page["annotations"].get("list", ()):
            shown[annotation["name"]] = self.run(annotation["target"]["rawSql"])
        return shown


def _wide(found):
    """Grafana refuses rows out of order, and names series plainly only from these three columns."""
    series = defaultdict(dict)
    times = [row["time"] for row in found]
    assert times == sorted(times)
    for row in found:
        assert list(row) == ["time", "metric", "y"]
        assert isinstance(row["time"], datetime)
        assert isinstance(row["metric"], str)
        assert isinstance(row["y"], int | float | None)
        series[row["metric"]][row["time"]] = row["y"]
    return dict(series)
