"""From references to findings. To detect something new, write a module and add it to `DETECTORS`."""

from tracker.check.detectors import (
    configuration,
    dependencies,
    extensions,
    handlers,
    on_the_way,
    rare_keywords,
    resolved,
    stored,
    unnamed,
    untyped,
)
from tracker.check.detectors.base import Detector

DETECTORS: list[Detector] = [
    resolved.detect,
    on_the_way.detect,
    untyped.detect,
    rare_keywords.detect,
    handlers.detect,
    stored.detect,
    unnamed.detect,
    configuration.detect,
    dependencies.detect,
    extensions.detect,
]
