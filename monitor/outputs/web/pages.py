"""Rendering a page, and the forms that pages send back."""

import re
from collections.abc import Mapping
from datetime import timedelta
from functools import cache
from http import HTTPStatus
from importlib.util import find_spec
from pathlib import Path
from typing import Annotated, Any
from urllib.parse import parse_qsl

from fastapi import Depends, HTTPException, Request
from fastapi.responses import HTMLResponse
from jinja2 import Environment
from starlette.datastructures import MultiDict
from wtforms import Form
from wtforms.csrf.session import SessionCSRF

from monitor.core import wording
from monitor.core.dates import name_moment
from monitor.outputs.templates import environment
from monitor.outputs.web.site import LONGEST_NOTE


def page(
    request: Request,
    template: str,
    status: int = HTTPStatus.OK,
    headers: Mapping[str, str] | None = None,
    /,
    **content: Any,
) -> HTMLResponse:
    def csrf_token() -> str:
        return str(_form(request).csrf_token.current_token)

    around = {"root": root_of(request), "csrf_token": csrf_token, "who": None}
    around["unreadable"] = not request.app.state.site.watched.readable
    text = _templates().get_template(template).render(around | content)
    return HTMLResponse(text, status, {"Cache-Control": "no-store", **(headers or {})})


def root_of(request: Request) -> str:
    """Links are relative, so that a proxy can put the console under any path."""
    return "../" * (request.scope["raw_path"].count(b"/") - 1) or "./"


async def posted(request: Request) -> Mapping[str, str]:
    """A form's fields, if it is one of ours."""
    text = (await request.body()).decode(errors="replace")
    fields = MultiDict(parse_qsl(text, keep_blank_values=True))
    if not _form(request, fields).validate():
        raise HTTPException(
            HTTPStatus.FORBIDDEN,
            "This form has expired, or came from another site. Go back, copy what you wrote, and "
            "reload the page.",
        )
    return fields


Posted = Annotated[Mapping[str, str], Depends(posted)]


def plotly_script() -> Path:
    """Only this file of the package is used, so it is never imported."""
    package = find_spec("plotly")
    return Path((package and package.origin) or "").with_name("package_data") / "plotly.min.js"


def _form(request: Request, fields: MultiDict | None = None) -> Any:
    meta = {"csrf": True, "csrf_class": SessionCSRF, "csrf_time_limit": timedelta(hours=12)}
    secret = {"csrf_secret": request.app.state.site.key, "csrf_context": request.session}
    return Form(fields, meta=meta | secret)


@cache
def _templates() -> Environment:
    made = environment(Path(__file__).with_name("templates"))
    made.filters |= {"when": lambda at: name_moment(at) if at else "–", "count": wording.count}  # noqa: RUF001
    made.globals |= {"longest_note": LONGEST_NOTE, "counted": wording.counted}
    # Plotly adds the styles of its maps, which the policy would block, unless it finds their ids.
    ids = re.findall(rb'getElementById\("([0-9a-f]{64})"\)', plotly_script().read_bytes())
    made.globals["unused_styles"] = sorted({own.decode() for own in ids})
    return made
