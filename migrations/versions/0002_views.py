"""Views for dashboards and other SQL readers, on Postgres. docs/dashboards.md defines them.

They are public: a later migration may append columns, with CREATE OR REPLACE so that grants
survive, but never renames or removes one. No view rests on another, so each can be replaced alone.
"""

from alembic import op

revision = "0002"
down_revision = "0001"

WINDOW = """mon.name AS monitor, win.position AS window_position, win.window_start,
    win.window_end, rev.revision"""
CURRENT_JUDGEMENTS = """biasmon_monitor mon
    JOIN biasmon_window win ON win.series_id = mon.series_id
    JOIN biasmon_window_state cur ON cur.window_id = win.id
    JOIN biasmon_judgement jud ON jud.id = cur.judgement_id
    JOIN biasmon_revision rev ON rev.id = jud.revision_id"""

VIEWS = {
    "biasmon_status": """
        SELECT mon.name AS monitor, mon.owner, mon.timezone,
            mon.last_success, mon.scan_deadline, mon.data_deadline,
            (SELECT win.window_end
                FROM biasmon_judgement jud JOIN biasmon_window win ON win.id = jud.window_id
                WHERE jud.id = mon.latest_judgement_id) AS latest_window_end,
            (SELECT win.window_end
                FROM biasmon_judgement jud JOIN biasmon_window win ON win.id = jud.window_id
                WHERE jud.id = mon.latest_mature_judgement_id) AS mature_window_end,
            mon.pending_rows
        FROM biasmon_monitor mon""",
    "biasmon_checks": """
        SELECT monitor, kind, nullif(facet, '') AS facet, nullif(group_name, '') AS group_name,
            metric, state, limit_low, limit_high, pooled, detectable_gap, inferred
        FROM biasmon_standing""",
    "biasmon_results": f"""
        SELECT {WINDOW}, mea.facet, mea.group_name, mea.reference, mea.metric,
            mea.value, mea.low, mea.high, mea.p_value,
            mea.n_group, mea.n_reference, mea.n_unknown, mea.provisional, mea.reason,
            lim.limit_low, lim.limit_high,
            dri.limit_low AS drift_low, dri.limit_high AS drift_high, mea.inferred
        FROM {CURRENT_JUDGEMENTS}
        JOIN biasmon_measurement mea ON mea.judgement_id = cur.judgement_id
        LEFT JOIN biasmon_standing lim
            ON (lim.monitor, lim.kind, lim.facet, lim.group_name, lim.metric)
            = (mon.name, 'limit', mea.facet, mea.group_name, mea.metric)
        LEFT JOIN biasmon_standing dri
            ON (dri.monitor, dri.kind, dri.facet, dri.group_name, dri.metric)
            = (mon.name, 'drift', mea.facet, mea.group_name, mea.metric)""",
    "biasmon_groups": f"""
        SELECT {WINDOW}, siz.facet, siz.group_name, siz.n_rows, siz.n_favorable, siz.n_unfavorable,
            siz.inferred
        FROM {CURRENT_JUDGEMENTS}
        JOIN biasmon_group_size siz ON siz.judgement_id = cur.judgement_id""",
    "biasmon_coverage": f"""
        SELECT {WINDOW}, siz.facet, rev.n_rows, siz.n_rows AS n_unknown, siz.n_conflicts,
            1 - siz.n_rows::float8 / nullif(rev.n_rows, 0) AS attribute_coverage,
            rev.n_invalid, rev.n_outcomes,
            rev.n_outcomes::float8 / nullif(rev.n_rows, 0) AS outcome_coverage, jud.mature,
            siz.inferred
        FROM {CURRENT_JUDGEMENTS}
        JOIN biasmon_group_size siz ON siz.judgement_id = cur.judgement_id
        WHERE siz.group_name IS NULL""",
    "biasmon_strata": f"""
        SELECT {WINDOW}, mea.facet, mea.group_name, mea.reference,
            part.stratum, part.n AS n_rows, part."DD" AS disparity,
            mea.detail::jsonb -> 'one_decision_strata' @> jsonb_build_array(part.stratum)
                AS one_decision, mea.inferred
        FROM {CURRENT_JUDGEMENTS}
        JOIN biasmon_measurement mea ON mea.judgement_id = cur.judgement_id
        CROSS JOIN LATERAL json_to_recordset(mea.detail::json -> 'strata')
            AS part (stratum text, n bigint, "DD" float8)
        WHERE mea.metric = 'CDDPL'""",
    "biasmon_alerts": """
        SELECT eve.id, eve.monitor, eve.kind,
            nullif(eve.facet, '') AS facet, nullif(eve.group_name, '') AS group_name,
            eve.metric, eve.state, win.window_start, win.window_end, rev.revision,
            eve.value, eve.limit_value, eve.message, eve.historical, eve.cause,
            eve.state = 'firing' AND lead(eve.id) OVER (
                PARTITION BY eve.monitor, eve.kind, eve.facet, eve.group_name, eve.metric
                ORDER BY eve.order_time, eve.order_position, eve.id
            ) IS NULL AS active,
            eve.state = 'firing' AND eve.historical AND eve.cause IN ('window', 'revision')
                AND ack.notes IS NULL AS ticket,
            sca.clock AS recorded_at, coalesce(ack.notes, '[]') AS acknowledgements,
            eve.leading_cause, eve.explanation::json AS explanation, eve.inferred
        FROM biasmon_event eve
        JOIN biasmon_revision rev ON rev.id = eve.revision_id
        JOIN biasmon_window win ON win.id = rev.window_id
        JOIN biasmon_scan sca ON (sca.monitor, sca.number) = (eve.monitor, eve.scan_number)
        CROSS JOIN LATERAL (
            SELECT jsonb_agg(
                jsonb_build_object('at', noted_at, 'by', noted_by, 'note', note) ORDER BY id
            ) AS notes
            FROM biasmon_acknowledgement WHERE event_id = eve.id
        ) ack""",
}


def upgrade() -> None:
    if op.get_bind().dialect.name == "postgresql":
        for name, query in VIEWS.items():
            op.execute(f"CREATE VIEW {name} AS {query}")
