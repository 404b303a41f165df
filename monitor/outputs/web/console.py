"""The console's routes. Every view is a URL, and every change a form."""

import io
import re
import threading
from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from http import HTTPStatus
from typing import Annotated
from urllib.parse import quote

from fastapi import APIRouter, Depends, HTTPException, Query, Request, Response
from fastapi.responses import RedirectResponse

from monitor.core.errors import InputError
from monitor.core.results import AlertKey, Record, key_of_record
from monitor.core.wording import scope_words
from monitor.outputs.records import write_csv
from monitor.outputs.report import events
from monitor.outputs.report.data import with_sizes
from monitor.outputs.report.layout import Context
from monitor.outputs.web import access
from monitor.outputs.web.access import Responder, Viewer
from monitor.outputs.web.alert_view import alert_view
from monitor.outputs.web.api import Id, metric_code
from monitor.outputs.web.fleet import STATES, fleet
from monitor.outputs.web.monitor_view import monitor_view, shown_results
from monitor.outputs.web.pages import Posted, page, root_of
from monitor.outputs.web.shapes import says_something
from monitor.outputs.web.site import Here, Site, moment, monitor_of_event, period
from monitor.outputs.web.trends import read_period, within_reach
from monitor.scan import muting
from monitor.scan.review import acknowledge
from monitor.store.history import History, Selection
from monitor.store.reading import RESULT_FIELDS, ReadModel

router = APIRouter(include_in_schema=False)

_OWN_KEYS = {
    "q",
    "owner",
    "state",
    "facet",
    "group",
    "metric",
    "kind",
    "from",
    "to",
    "as_of",
    "part",
}
_WINDOWS_AFTER_AN_ALERT = 30
_ONE_REPORT_AT_A_TIME = threading.Lock()  # Matplotlib's styles are global


def is_own_query(request: Request) -> bool:
    return _OWN_KEYS.issuperset(request.query_params)


@router.get("/")
def fleet_page(
    request: Request, site: Here, who: Viewer, q: str = "", owner: str = "", state: str = ""
) -> Response:
    with site.store.reading() as view:
        every = fleet(view, site.config, None, datetime.now(UTC))
    words = q.casefold().split()
    found = [
        own
        for own in every
        if owner in ("", own.owner)
        and all(w in f"{own.name} {own.owner}".casefold() for w in words)
    ]
    return page(
        request,
        "fleet.html",
        who=who,
        monitors=[own for own in found if state in ("", own.worst)],
        total=len(every),
        counts=Counter(own.worst for own in found),
        states=STATES,
        owners=sorted({own.owner for own in every}),
        asked={"q": q, "owner": owner, "state": state},
    )


@dataclass
class _Asked:
    facet: str = ""
    metric: str = ""
    start: Annotated[str, Query(alias="from")] = ""
    end: Annotated[str, Query(alias="to")] = ""
    as_of: str = ""
    part: Annotated[int, Query(ge=1, le=1_000)] = 1

    @property
    def query(self) -> dict[str, str]:
        dates = {"from": self.start, "to": self.end, "as_of": self.as_of}
        return {"facet": self.facet, "metric": self.metric} | dates

    def read(self, view: ReadModel, name: str) -> tuple[History, Selection]:
        then = moment(self.as_of, "as_of")
        if then and len(self.as_of) == len("2026-01-31"):  # all that was known on that day
            then += timedelta(days=1) - timedelta.resolution
        history = view.require_history(name, then)
        return history, within_reach(history, *period(self.start, self.end, history.zone))


Asked = Annotated[_Asked, Depends()]


@router.get("/monitors/{name}")
def monitor_page(request: Request, site: Here, who: Viewer, name: str, asked: Asked) -> Response:
    config, now, shown, context, problem = site.config, datetime.now(UTC), None, None, None
    with site.store.reading() as view:
        site.require_known(view, name)
        state = next(iter(fleet(view, config, [name], now)), None) if name in config.names else None
        row = view.monitors.get(name)
        try:
            settings = site.reporting(name)
            if view.history(name):
                history, wanted = asked.read(view, name)
                context = read_period(history, settings, wanted)
                checks = () if asked.as_of else view.checks([name])
                code = asked.metric and metric_code(asked.metric)
                shown = monitor_view(context, checks, asked.facet, code, asked.part)
        except InputError as error:
            problem = str(error)
        content = {
            "mutes": _mutes(view, name, context),
            "waiting": view.waiting().get(name),
            "tickets": [own.id for own in view.tickets() if own.monitor == name],
            "last_scan": row and row.last_success and row.last_success.astimezone(view.zones[name]),
        }
    status = HTTPStatus.BAD_REQUEST if problem and any(asked.query.values()) else HTTPStatus.OK
    content |= {"who": who, "name": name, "state": state, "states": STATES, "row": row}
    return page(
        request, "monitor.html", status, **content, asked=asked, shown=shown, problem=problem
    )


@router.get("/monitors/{name}/results.csv")
def results_csv(site: Here, who: Viewer, name: str, asked: Asked) -> Response:
    text = io.StringIO()
    with site.store.reading() as view:
        site.require_known(view, name)
        history, wanted = asked.read(view, name)
        context = read_period(history, site.reporting(name), wanted)
        codes = [metric_code(asked.metric)] if asked.metric else []
        wanted = Selection(asked.facet or None, (), codes, wanted.start, wanted.end)
        write_csv(text, shown_results(view, context, wanted), RESULT_FIELDS)
    return _download(text.getvalue(), "text/csv", f"{name}-results.csv")


@router.get("/monitors/{name}/report.html")
def report(site: Here, who: Viewer, name: str, asked: Asked) -> Response:
    from monitor.outputs.report.page import monitor_page

    with site.store.reading() as view:
        site.require_known(view, name)
        history, wanted = asked.read(view, name)
    if not _ONE_REPORT_AT_A_TIME.acquire(blocking=False):
        said = "Another report is being written. Try again in a few seconds."
        raise HTTPException(HTTPStatus.SERVICE_UNAVAILABLE, said, {"Retry-After": "5"})
    try:
        settings, then = site.reporting(name), history.as_of
        text = monitor_page(
            site.store,
            name,
            settings,
            start=wanted.start,
            end=wanted.end,
            as_of=then,
            reader="examiner",
        )
    finally:
        _ONE_REPORT_AT_A_TIME.release()
    return _download(text, "text/html", f"{name}-report.html")


@router.get("/monitors/{name}/alert")
def find_alert(
    request: Request,
    site: Here,
    who: Viewer,
    name: str,
    kind: str = "",
    facet: str = "",
    group: str = "",
    metric: str = "",
) -> Response:
    """For Alertmanager's links, as Prometheus knows an alert's labels and not its id."""
    with site.store.reading() as view:
        site.require_known(view, name)
        raised = [own for own in view.alerts([name]) if own["state"] == "firing"]
    ids = [own["id"] for own in raised if key_of_record(own) == (kind, facet, group, metric)]
    return _go(request, f"alerts/{ids[-1]}" if ids else f"monitors/{quote(name)}")


@router.get("/alerts/{id}")
def alert_page(request: Request, site: Here, who: Viewer, id: Id, done: str = "") -> Response:
    with site.store.reading() as view:
        name = monitor_of_event(view, id)
        record = _raising(view, name, id)
        history = view.require_history(name)
        end = None
        if not record["active"]:  # an old one is shown among the windows of its own time
            end = history.end_of_window(
                Selection(start=record["window_end"]), ahead=_WINDOWS_AFTER_AN_ALERT
            )
        context = read_period(history, site.reporting(name), within_reach(history, None, end))
        incident = with_sizes(
            history, [own for own in history.events() if own.key == key_of_record(record)]
        )
        event = next(own for own in incident if own.id == record["id"])
        shown = alert_view(context, event, incident, root_of(request))
        mutes = _mutes(view, name, context, event.key)
    content = {"who": who, "name": name, "alert": shown, "mutes": mutes, "done": done}
    return page(request, "alert.html", **content, ticket=record["ticket"])


@router.post("/alerts/{id}/ack")
def ack(request: Request, site: Here, who: Responder, id: Id, form: Posted) -> Response:
    with site.store.reading() as view:
        name = monitor_of_event(view, id)
    note, now = _words(form, "note"), datetime.now(UTC)
    acknowledge(name, site.store, [id], {}, by=who.name, note=note, now=now)
    return _go(request, f"alerts/{id}?done=ack")


@router.post("/alerts/{id}/mute")
def mute_alert(request: Request, site: Here, who: Responder, id: Id, form: Posted) -> Response:
    """The form names no group, as the page may not."""
    with site.store.reading() as view:
        record = _raising(view, monitor_of_event(view, id), id)
    parts = {"alert": ("facet", "group", "metric"), "group": ("facet", "group"), "monitor": ()}
    kept = parts.get(form.get("scope", ""), parts["alert"])
    scope = {part: record[part] if part in kept else None for part in parts["alert"]}
    _mute(site, record["monitor"], scope, who.name, form)
    return _go(request, f"alerts/{id}?done=mute")


@router.post("/monitors/{name}/mute")
def mute_monitor(request: Request, site: Here, who: Responder, name: str, form: Posted) -> Response:
    _mute(site, name, dict.fromkeys(("facet", "group", "metric")), who.name, form)
    return _go(request, f"monitors/{quote(name)}")


@router.post("/monitors/{name}/mutes/{id}/lift")
def lift(request: Request, site: Here, who: Responder, name: str, id: Id, form: Posted) -> Response:
    muting.unmute(site.configured(name), site.store, [id], {}, by=who.name, reason="")
    return _go(request, form.get("next", ""))


@router.get("/sign-in")
def after_a_refusal(request: Request) -> Response:
    """Any page shows the form to someone who is not signed in."""
    return _go(request, "")


@router.post("/sign-in")
def sign_in(request: Request, site: Here, form: Posted) -> Response:
    back = form.get("next", "")
    try:
        access.sign_in(request, site, form.get("token", ""))
    except HTTPException as refusal:
        answer = refusal.status_code, refusal.headers
        return page(request, "sign_in.html", *answer, next=back, problem=refusal.detail)
    return _go(request, back)


@router.post("/sign-out")
def sign_out(request: Request, form: Posted) -> Response:
    request.session.clear()
    return _go(request, "")


def _raising(view: ReadModel, name: str, event_id: int) -> Record:
    """The event itself or, if it resolved an alert, the one that had raised it."""
    records = view.alerts([name])
    at = next(at for at, own in enumerate(records) if own["id"] == event_id)
    same = (own for own in records[at::-1] if key_of_record(own) == key_of_record(records[at]))
    return next((own for own in same if own["state"] == "firing"), records[at])


def _mutes(
    view: ReadModel, name: str, context: Context | None, key: AlertKey | None = None
) -> list[Record]:
    """Those in force. With no counts at hand to tell which groups are small, none is named."""
    return [
        events.mute(context, own)
        if context
        else own.record(view.zones[name])
        | {"what": scope_words(own.facet, own.group and "a group", own.metric)}
        | ({"reason": ""} if own.group else {})
        for own in view.mutes([name])
        if key is None or own.covers(key)
    ]


def _mute(
    site: Site, name: str, scope: Mapping[str, str | None], by: str, form: Mapping[str, str]
) -> None:
    reason, until = _words(form, "reason"), form.get("until", "")
    muting.mute(site.configured(name), site.store, scope, until=until, by=by, reason=reason)


def _words(form: Mapping[str, str], field: str) -> str:
    try:
        return says_something(form.get(field, "").replace("\r\n", "\n"))
    except ValueError as fix:
        raise InputError(f"The {field} is empty, or too long. {fix}.") from None


def _go(request: Request, place: str) -> Response:
    """To one of the console's own pages, whatever was asked for."""
    path, _, query = place.partition("?")
    if not re.fullmatch(r"((monitors|alerts)(/\w[\w.%-]*)+)?", path):
        path = query = ""
    return RedirectResponse(f"{root_of(request)}{path}{'?' * bool(query)}{query}", 303)


def _download(text: str, kind: str, name: str) -> Response:
    attachment = f"attachment; filename*=UTF-8''{quote(name)}"
    return Response(
        text, 200, {"Content-Disposition": attachment, "Cache-Control": "no-store"}, kind
    )
