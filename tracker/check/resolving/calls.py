"""Whether a call that the old version accepts means the same to the new one."""

import ast
import re
from collections.abc import Iterator

from tracker.apidiff.api import binding, bodies, routes, signatures
from tracker.apidiff.api.binding import Call
from tracker.apidiff.api.definitions import Class
from tracker.apidiff.api.distribution import OPTION
from tracker.apidiff.api.expressions import shown
from tracker.apidiff.api.namespace import OPAQUE, Declaration
from tracker.apidiff.api.routes import Callee, Steps
from tracker.apidiff.api.signatures import Difference
from tracker.check.resolving import defaults, names, running
from tracker.check.resolving.breaks import Break
from tracker.check.resolving.version_pair import Api, VersionPair
from tracker.model.changes import Confidence
from tracker.model.comparisons import Fact
from tracker.model.references import Reference
from tracker.util import syntax

_REASONS = {
    "parameter-by-position": "`{}` is passed by name",
    "parameter-moved": "`{}` is passed by position",
    "parameter-required": "`{}` is left out",
    "default-changed": "`{}` is left out",
}


def callee(api: Api, route: Steps) -> Callee | None:
    if route[-1] == "__init__":
        owners = api.values(route[:-1])
        return api.callee(owners[0]._replace(instance=False)) if len(owners) == 1 else None
    called = [api.callee(thing) for thing in api.values(route)]
    return (
        called[0]
        if called and all(one and one.function == getattr(called[0], "function", None) for one in called)
        else None
    )


def _declared(api: Api, function: Callee, parameter: str) -> list[Declaration]:
    types = dict(function.function.types).get(parameter, ())
    return [thing.found for thing in api.instances(function.found.module, types, None)]


def breaks(apis: VersionPair, reference: Reference) -> Iterator[Break]:
    route = routes.steps(reference.name)
    old, new = callee(apis.old, route), callee(apis.new, route)
    if old and new and old.function.signatures and new.function.signatures:
        yield from _Compared(apis, reference, route, old, new).breaks()


class _Compared:
    def __init__(
        self, apis: VersionPair, reference: Reference, route: Steps, old: Callee, new: Callee
    ) -> None:
        self.apis, self.reference, self.route, self.old, self.new = apis, reference, route, old, new
        stubs = old.found.module in apis.old.namespace.stubs or new.found.module in apis.new.namespace.stubs
        # A stub's signatures are a description, and often only that description is mended.
        self.described = stubs or old.function.stub or new.function.stub

    def breaks(self) -> Iterator[Break]:
        if (
            self.new.function.raises
            and not self.old.function.raises
            and self.new.found.name.endswith(".__init__")
        ):
            yield self._break(
                Difference("only-raises", new=self.new.function.raises), "high", "it is called here"
            )
            return
        for keyword in self.reference.keywords:
            yield from self._keyword(keyword)
        if self.old.function.signatures != self.new.function.signatures and not self.described:
            yield from self._binding()
        yield from self._values()
        yield from self._types()
        if not self.described:
            yield from self._handed_on()
            yield from (
                self._break(*told)
                for told in running.differences(self.apis, self.reference, self.old, self.new)
            )

    def _break(
        self, difference: Difference, confidence: Confidence, reason: str, where: Declaration | None = None
    ) -> Break:
        found = self.old.found
        # A function of the project that hands its keywords on is not what has changed.
        if where and found.module.partition(".")[0] in self.apis.local:
            found = where
        if isinstance(found.definition, Class) and difference.parameter:
            # A field is the same change in every class that inherits it.
            field = self.apis.old.namespace.member(found, difference.parameter)
            owner = (
                field
                and field is not OPAQUE
                and self.apis.old.namespace.lookup(field.module, field.name.partition(".")[0])
            )
            found = owner or found
        route = self.route[:-1] if self.route[-1] == "__init__" else self.route
        found = found._replace(name=found.name.removesuffix(".__init__"))
        is_instance = any(thing.instance for thing in self.apis.old.values(route))
        spelled = names.spelled(self.apis, route, found)
        if is_instance:
            spelled = names.shortest(self.apis.old, found), spelled[1]
        fact = Fact(**difference._asdict(), names=spelled)
        return Break(fact, confidence, reason, found, self._was_an_option(difference))

    def _was_an_option(self, change: Difference) -> bool:
        """Whether a default of None gives way to a word that the old version already told from None."""
        before = self.apis.old.supplier(self.old.found.module)
        word = re.fullmatch(f"'({OPTION})'", change.new or "")
        if not (before and word and change.parameter) or (change.what, change.old) != (
            "default-changed",
            "None",
        ):
            return False
        quoted = f"[\"']{re.escape(word[1])}[\"']"
        is_compared = before.mentions(change.parameter, rf"\b{{}} [=!]= {quoted}")
        return is_compared and not before.mentions(change.parameter, rf"\b{{}}(?: =| or|:.* =) {quoted}")

    def _handed_on(self) -> Iterator[Break]:
        """The defaults of the keywords that go through `**kwargs`."""
        before = self.apis.old.supplier(self.old.found.module)
        if before in (None, self.apis.new.supplier(self.new.found.module)) or self.reference.more_keywords:
            return
        was, now = self.apis.old.keywords.defaults(self.old), self.apis.new.keywords.defaults(self.new)
        for name in sorted(was.keys() & now.keys() - self.reference.keywords.keys()):
            if not name.startswith("_") and not signatures.same_value(was[name][0], now[name][0]):
                difference = Difference("default-changed", name, old=was[name][0], new=now[name][0])
                yield self._break(difference, "medium", f"`{name}` is left out")

    def _keyword(self, keyword: str) -> Iterator[Break]:
        if any(keyword in binding.slots(signature) for signature in self.new.function.signatures):
            return
        now = self.apis.new.keywords.fate(self.new, keyword)
        if now.outcome == "taken":
            return
        was = self.apis.old.keywords.fate(self.old, keyword)
        if was.outcome in ("refused", now.outcome) or (was.outcome != "taken" and now.outcome != "refused"):
            return
        passed, removed = f"`{keyword}` is passed", Difference("parameter-removed", keyword)
        known = names.is_defined_anywhere(self.apis, was.where, keyword)
        described = self.described or now.where.module in self.apis.new.namespace.stubs
        if (
            now.outcome == "refused"
            and not (described and known)
            and not self.apis.new.keywords.is_wrapped(now.where)
        ):
            yield self._break(removed, "high", passed, was.where)
        elif now.outcome == "ignored":
            yield self._break(
                Difference("keyword-ignored", keyword),
                "low" if keyword.startswith("_") or self._is_default(keyword) else "medium",
                passed,
                was.where,
            )
        elif not known:
            yield self._break(removed, "medium", f"{passed}, and the new version has no such word", was.where)
        else:
            named = any(binding.takes_by_name(one, keyword) for one in self.old.function.signatures)
            doubt = "other code may still take it"
            yield self._break(removed, "medium" if named else "low", f"{passed}; {doubt}", was.where)

    def _is_default(self, keyword: str) -> bool:
        """Whether what is passed is what the old version would have taken anyway."""
        before = {
            p.default for signature in self.old.function.signatures for p in signature if p.name == keyword
        }
        node = bodies.node(self.apis.old.namespace, self.old.found)
        for part in syntax.walk(node) if node else ():
            match part:
                case ast.Call(ast.Attribute(_, "pop" | "get"), [ast.Constant(name), default]) if (
                    name == keyword
                ):
                    before.add(shown(default))
        return (self.reference.keywords[keyword] or "?") in before

    def _call(self, of: Callee) -> Call:
        reference = self.reference
        return Call(
            max(len(reference.arguments) - of.unbound, 0),
            tuple(reference.keywords),
            reference.more_keywords or reference.more_positional,
        )

    def _binding(self) -> Iterator[Break]:
        call = self._call(self.new)
        before = binding.refusals(self.old.function, self._call(self.old))
        was = binding.slots(self.old.function.signatures[0])
        refused = [one for one in binding.refusals(self.new.function, call) if one not in before]
        # A renamed keyword leaves its heir out, too, and that is one change.
        renames = any(one.what == "parameter-removed" for one in refused)
        for one in refused:
            if one.what == "parameter-removed" or (renames and one.what == "parameter-required"):
                continue
            parameter = one.parameter or next(iter(was[one.position :]), "*args")
            sure: Confidence = "medium" if self.apis.new.keywords.is_wrapped(self.new.found) else "high"
            yield self._break(one._replace(parameter=parameter), sure, _REASONS[one.what].format(parameter))
        # A keyword that is gone is soon mended, and must not hide what changes silently.
        if all(one.what == "parameter-removed" for one in refused):
            yield from self._meaning(call)

    def _meaning(self, call: Call) -> Iterator[Break]:
        """The call is accepted, but an argument may go to another parameter, or a default be another."""
        if len(self.old.function.signatures) > 1 or len(self.new.function.signatures) > 1:
            return
        was, now = (binding.slots(one.function.signatures[0]) for one in (self.old, self.new))
        for position, (old, new) in enumerate(zip(was[: call.positional], now, strict=False)):
            if old != new and (old in now or new in was):
                reason = f"the argument for `{old}` now goes to `{new}`"
                yield self._break(Difference("parameter-moved", old, position), "medium", reason)
                break
        given = {*was[: call.positional], *now[: call.positional], *call.keywords}
        for one in signatures.compare(self.old.function, self.new.function):
            if one.what == "default-changed" and one.parameter not in given:
                one = self._in_effect(one)
                if one.old == one.new:
                    continue
                unless = ", unless unpacked arguments hold it" if call.unpacks else ""
                # `32` that becomes `"32-true"` is a new way to say it.
                respelled = str(one.old).startswith("'") != str(one.new).startswith("'") and str(
                    one.old
                ).strip("'") in str(one.new)
                yield self._break(
                    one, "low" if respelled else "medium", f"`{one.parameter}` is left out{unless}"
                )

    def _types(self) -> Iterator[Break]:
        """An object of the class that the old version asks for, where the new one asks for a subclass."""
        if self.old.function.types == self.new.function.types:
            return
        places = binding.slots(self.old.function.signatures[0])
        for place, route in self.reference.objects:
            parameter = place if isinstance(place, str) else next(iter(places[place:]), "")
            before, expected = (
                _declared(self.apis.old, self.old, parameter),
                _declared(self.apis.new, self.new, parameter),
            )
            if not expected or [one.name for one in expected] == [one.name for one in before]:
                continue
            match self.apis.new.values(routes.steps(route)):
                case (routes.ResolvedObject(given, True, True),):
                    bases = (self.apis.new.namespace.lineage(one)[0][1:] for one in expected)
                    if all(given[:2] in (base[:2] for base in some) for some in bases):
                        difference = Difference(
                            "type-narrowed", parameter, old=given.name, new=expected[0].name
                        )
                        yield self._break(difference, "medium", f"`{parameter}` is a `{given.name}`")

    def _in_effect(self, change: Difference) -> Difference:
        parameter, apis = change.parameter or "", self.apis
        change = change._replace(
            old=defaults.meant(apis.old, self.old, self.reference, parameter, change.old),
            new=defaults.meant(apis.new, self.new, self.reference, parameter, change.new),
        )
        if change.old == "None":
            return change._replace(
                old=running.default(apis.old, self.old, self.reference, parameter) or "None"
            )
        if change.new == "None":
            return change._replace(
                new=running.default(apis.new, self.new, self.reference, parameter) or "None"
            )
        return change

    def _values(self) -> Iterator[Break]:
        """A word that is passed as a string, and that only the old version's code knows."""
        before, after = (
            self.apis.old.supplier(self.old.found.module),
            self.apis.new.supplier(self.new.found.module),
        )
        if before is None or after is None or before is after:
            return
        places = binding.slots(self.old.function.signatures[0])
        given = [
            *zip(places, self.reference.arguments[self.old.unbound :], strict=False),
            *self.reference.keywords.items(),
        ]
        for parameter, literal in given:
            word = re.fullmatch(f"'({OPTION})'", literal or "")
            if word and word[1] in before.strings and word[1] not in after.strings:
                files = before.search(word[1], r"""["']{}["']""")
                if any(bodies.selects_by(before.tree(path), word[1]) for path in files):
                    difference = Difference("value-unknown", parameter, old=literal)
                    yield self._break(difference, "medium", f"`{parameter}` is `{literal}`")
