"""The base of every model that users type or that a run folder stores."""

from pydantic import BaseModel, ConfigDict

Value = bool | int | float | str
"""A typed parameter value: sizes in bytes, durations in seconds, switches as booleans."""


class Record(BaseModel):
    # Deferred, so that a command pays only for the models that it uses.
    model_config = ConfigDict(extra="forbid", defer_build=True, allow_inf_nan=False)
