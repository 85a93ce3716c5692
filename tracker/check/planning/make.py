"""Decides which upgrades a check is about."""

from tracker.check.lookups import Lookups
from tracker.check.planning import forced, together
from tracker.check.planning.bumps import Bumps
from tracker.check.planning.plan import Plan
from tracker.check.planning.planner import Planner
from tracker.usage.project.project import Project


def make_plan(project: Project, lookups: Lookups) -> Plan:
    if project.base:
        plan = Bumps(project, lookups, project.base).make()
    else:
        plan = Planner(project, lookups).make()
        # A watch is told of the newest release, whether or not it can be had yet.
        if project.options.assume_oldest:
            return plan
        if not project.given.new or project.given.are_ceilings:
            together.settle(project, lookups, plan)
    forced.add_steps(project, lookups, plan)
    return plan
