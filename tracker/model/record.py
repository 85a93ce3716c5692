"""The base of the records that the parts hand to each other."""

from pydantic import BaseModel, ConfigDict


class Record(BaseModel):
    # A command pays only for the validators of the records that it uses.
    model_config = ConfigDict(frozen=True, defer_build=True)
