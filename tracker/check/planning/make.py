"""Decides which upgrades a check is about."""

from tracker.check.installing import together
from tracker.check.lookups import Lookups
from tracker.check.planning import forced
from tracker.check.planning.bumps import Bumps
from tracker.check.planning.plan import Plan, Planner
from tracker.usage.project.project import Project


def make_plan(project: Project, lookups: Lookups) -> Plan:
    if project.base:
        plan = Bumps(project, lookups, project.base).make()
    else:
        plan = Planner(project, lookups).make()
        if together.applies(project):
            plan = together.settle(project, lookups, plan)
    plan.steps += list(forced.steps(project, lookups, plan.steps))
    return plan
