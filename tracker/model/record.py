"""The base of the records that the parts hand to each other."""

from typing import Annotated

from pydantic import AfterValidator, BaseModel, ConfigDict

from tracker.addresses import hide_secrets

# Text that may quote an address from the user's files or settings.
Shown = Annotated[str, AfterValidator(hide_secrets)]


class Record(BaseModel):
    # A command pays only for the validators of the records that it uses.
    model_config = ConfigDict(frozen=True, defer_build=True)
