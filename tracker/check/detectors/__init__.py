"""From references to findings. To detect something new, write a module and add it to `DETECTORS`."""

from tracker.check.detectors import stored
from tracker.check.detectors.base import Detector

DETECTORS: list[Detector] = [stored.detect]
