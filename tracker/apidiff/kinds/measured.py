"""What `tracker probe` measures by running both versions. No wheel shows these."""

from tracker.apidiff.kinds.base import ApiChange


class OtherValues(ApiChange):
    kind = "run-value"
    template = "{name} returns different values"
    effect = "silent"
    aspect = "result"
    when = "called"


class OtherGradient(ApiChange):
    kind = "run-gradient"
    template = "{name} has a different gradient"
    effect = "silent"
    aspect = "gradient"
    when = "gradient"


class OtherDtype(ApiChange):
    kind = "run-dtype"
    template = "{name} returns a different dtype or shape"
    effect = "silent"
    aspect = "result"
    when = "called"


class NewError(ApiChange):
    kind = "run-error"
    template = "{name} raises {new} on some input that used to work"
    aspect = "behaviour"
    when = "called"
