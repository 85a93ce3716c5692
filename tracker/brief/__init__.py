"""What matters most among some changes, in a few lines. Pure."""

from tracker.brief.lines import Brief, Line, of, ordered

__all__ = ["Brief", "Line", "of", "ordered"]
