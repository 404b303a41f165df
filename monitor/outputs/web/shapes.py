"""The API's JSON, as OpenAPI describes it. Each record has the fields of its command."""

from collections.abc import Sequence
from datetime import datetime
from typing import Annotated, Any

from pydantic import AfterValidator, BaseModel, ConfigDict, Field, create_model

from monitor.outputs.web.site import LONGEST_NOTE
from monitor.store.mutes import MUTE_FIELDS
from monitor.store.reading import ALERT_FIELDS, RESULT_FIELDS, STATUS_FIELDS

# Any other field is text.
_TYPES: dict[Any, str] = {
    int: "id revision n_group n_reference n_unknown rows invalid_decisions windows pending_rows "
    "outcome_conflicts firing watch warm_up failures stray_rows notifications_waiting",
    float: "value low high p_value outcome_coverage limit",
    bool: "provisional inferred historical active ticket muted",
    datetime: "window_start window_end recorded_at last_success latest_window_end "
    "mature_window_end last_error_at at until lifted_at",
    dict[str, Any]: "detail accounts explanation unknown",
    list[dict[str, Any]]: "acknowledgements checks mutes",
}


def _shape(title: str, command: str, names: Sequence[str]) -> Any:
    kinds = {name: kind for kind, own in _TYPES.items() for name in own.split()}
    fields: dict[str, Any] = {name: (kinds.get(name, str) | None, ...) for name in names}
    return create_model(title, __doc__=f"As `biasmon {command} --format json` prints it.", **fields)


MONITOR = _shape("Monitor", "status", STATUS_FIELDS)
RESULT = _shape("Result", "results", RESULT_FIELDS)
ALERT = _shape("Alert", "alerts", ALERT_FIELDS)
MUTE = _shape("Mute", "mute", MUTE_FIELDS)


class Error(BaseModel):
    error: str = Field(description="What is wrong, and how to mend it.")
    status: int


def says_something(text: str) -> str:
    """A lone surrogate or a null is no text to a database."""
    if not text.strip() or len(text) > LONGEST_NOTE or "\0" in text:
        raise ValueError(f"Write up to {LONGEST_NOTE:,} characters, for whoever reads this later")
    return text.encode(errors="replace").decode().replace("\r\n", "\n")


Words = Annotated[str, Field(max_length=LONGEST_NOTE), AfterValidator(says_something)]


class Note(BaseModel):
    note: Words = Field(description="What you found, or decided.")


class NewMute(BaseModel):
    """With no facet, group or metric, it covers all of the monitor's alerts."""

    model_config = ConfigDict(extra="forbid")  # a misspelled key would mute more than was meant

    until: str = Field(description="A time in the monitor's zone, or a duration such as 7d.")
    reason: Words
    facet: Words | None = None
    group: Words | None = None
    metric: Words | None = None
