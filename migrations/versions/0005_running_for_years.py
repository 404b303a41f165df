"""Failures, the outbox, mutes, and a record of the only changes that history allows."""

from typing import Any

import sqlalchemy as sa
from alembic import op

revision = "0005"
down_revision = "0004"

ID = sa.BigInteger().with_variant(sa.Integer, "sqlite")
INSTANT = sa.DateTime(timezone=True)
EARLIER_HISTORY = (
    *("definition", "series", "baseline", "scan", "window", "revision", "judgement"),
    *("measurement", "group_size", "event", "acknowledgement"),
)
NEW_HISTORY = ("mute", "unmute", "upkeep", "base")
REFUSAL = "biasmon history is append-only"
IN_UPKEEP = "EXISTS (SELECT 1 FROM biasmon_upkeep WHERE under_way)"


def upgrade() -> None:
    for name, kind in (
        ("last_error", sa.Text),
        ("last_error_at", INSTANT),
        ("failing_since", INSTANT),
        ("failures", sa.Integer),
        ("stray_rows", sa.BigInteger),
        ("strays", sa.Text),
        ("backlog", sa.Text),
        ("told", sa.Text),
        ("former_names", sa.Text),
        ("paged_as", sa.Text),
    ):
        op.add_column("biasmon_monitor", sa.Column(name, kind))
    _create_tables()
    # Without these, each row that a prune deletes has a whole table searched for rows that cite it.
    for table, column in (
        ("judgement", "revision_id"),
        ("event", "revision_id"),
        ("window_state", "revision_id"),
        ("window_state", "judgement_id"),
    ):
        op.create_index(f"biasmon_{table}_{column}", f"biasmon_{table}", [column])
    if op.get_bind().dialect.name == "sqlite":
        _protect_sqlite()
    else:
        _protect_postgres()
        _extend_views()


def _create(name: str, *columns: sa.Column[Any], **required: Any) -> None:
    op.create_table(
        f"biasmon_{name}",
        sa.Column("id", ID, primary_key=True),
        *(sa.Column(column, kind, nullable=False) for column, kind in required.items()),
        *columns,
    )


def _create_tables() -> None:
    _create(
        "outbox",
        sa.Column("next_try", INSTANT),
        sa.Column("error", sa.Text),
        monitor=sa.Text,
        written_at=INSTANT,
        document=sa.Text,
        sent_to=sa.Text,
        tries=sa.Integer,
    )
    op.create_index("biasmon_outbox_next_try", "biasmon_outbox", ["next_try"])
    _create(
        "mute",
        *(sa.Column(name, sa.Text) for name in ("facet", "group_name", "metric")),
        monitor=sa.Text,
        muted_at=INSTANT,
        until=INSTANT,
        muted_by=sa.Text,
        reason=sa.Text,
    )
    _create(
        "unmute",
        sa.Column("mute_id", ID, sa.ForeignKey("biasmon_mute.id"), nullable=False),
        lifted_at=INSTANT,
        lifted_by=sa.Text,
        reason=sa.Text,
    )
    _create(
        "upkeep",
        monitor=sa.Text,
        action=sa.Text,
        detail=sa.Text,
        done_at=INSTANT,
        done_by=sa.Text,
        under_way=sa.Boolean,
    )
    op.create_table(
        "biasmon_base",
        sa.Column("series_id", ID, sa.ForeignKey("biasmon_series.id"), nullable=False),
        sa.Column("position", sa.Integer, nullable=False),
        sa.Column("until", INSTANT, nullable=False),
        sa.Column("state", sa.Text),
        sa.PrimaryKeyConstraint("series_id"),
    )
    op.create_index("biasmon_upkeep_under_way", "biasmon_upkeep", ["under_way"])


def _protect_sqlite() -> None:
    for table in (*EARLIER_HISTORY, *NEW_HISTORY):
        for change in ("update", "delete"):
            trigger = f"biasmon_{table}_no_{change}"
            op.execute(f"DROP TRIGGER IF EXISTS {trigger}")
            op.execute(
                f"CREATE TRIGGER {trigger} BEFORE {change} ON biasmon_{table} "
                f"WHEN NOT {IN_UPKEEP} BEGIN SELECT RAISE(ABORT, '{REFUSAL}'); END"
            )


def _protect_postgres() -> None:
    op.execute(f"""
        CREATE OR REPLACE FUNCTION biasmon_refuse_change() RETURNS trigger LANGUAGE plpgsql AS $$
        BEGIN
            IF NOT {IN_UPKEEP} THEN RAISE EXCEPTION '{REFUSAL}'; END IF;
            RETURN coalesce(NEW, OLD);
        END $$""")
    for table in NEW_HISTORY:
        op.execute(
            f"CREATE TRIGGER biasmon_{table}_append_only BEFORE UPDATE OR DELETE "
            f"ON biasmon_{table} FOR EACH ROW EXECUTE FUNCTION biasmon_refuse_change()"
        )


def _extend_views() -> None:
    op.execute("""
        CREATE OR REPLACE VIEW biasmon_status AS
        SELECT mon.name AS monitor, mon.owner, mon.timezone,
            mon.last_success, mon.scan_deadline, mon.data_deadline,
            (SELECT win.window_end
                FROM biasmon_judgement jud JOIN biasmon_window win ON win.id = jud.window_id
                WHERE jud.id = mon.latest_judgement_id) AS latest_window_end,
            (SELECT win.window_end
                FROM biasmon_judgement jud JOIN biasmon_window win ON win.id = jud.window_id
                WHERE jud.id = mon.latest_mature_judgement_id) AS mature_window_end,
            mon.pending_rows, mon.last_error, mon.last_error_at
        FROM biasmon_monitor mon""")
