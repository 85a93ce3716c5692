"""Infers the classes of variables and of calls' results, from annotations or else from function bodies."""

import ast
import re
from collections.abc import Callable, Iterable, Iterator

from tracker.apidiff.api import bodies, origins
from tracker.apidiff.api.definitions import Alias, Function, Variable
from tracker.apidiff.api.expressions import annotated, dotted, is_none
from tracker.apidiff.api.functions import FunctionNode
from tracker.apidiff.api.namespace import OPAQUE, Declaration, Namespace
from tracker.apidiff.api.routes import CALL, SUPER, ResolvedObject, ResolvedObjects, Steps, union
from tracker.apidiff.api.tracking import Table
from tracker.frameworks import transformers

_MAKES_ITS_CLASS = re.compile(r"_?(?:from|load)_\w+|load")
_TYPE_VARIABLE = re.compile(r"_?T(?:_\w+)?")


class TypeInference:
    """Each method returns no objects where we cannot tell."""

    def __init__(self, namespace: Namespace, reach: Callable[[Steps], ResolvedObjects]) -> None:
        self._namespace, self._reach = namespace, reach
        self._assigned: Table[ResolvedObjects] = Table(namespace.modules.log)
        self._returned: Table[ResolvedObjects] = Table(namespace.modules.log)

    def instances(
        self, module: str, types: Iterable[str], receiver: ResolvedObject | None = None
    ) -> ResolvedObjects:
        """An instance of each type that an annotation names. `receiver` is what `Self` stands for."""
        return union(self._instance(module, name, receiver) for name in types)

    def _instance(self, module: str, name: str, receiver: ResolvedObject | None) -> ResolvedObjects:
        if name.rpartition(".")[2] != "Self":
            declaration = self._namespace.annotation(module, name)
            if declaration and declaration.is_class:
                return (ResolvedObject(declaration, instance=True, exact=False),)
        elif receiver and receiver.declaration.is_class:
            return (ResolvedObject(receiver.declaration, instance=True, exact=receiver.exact),)
        return ()

    def value(self, resolved: ResolvedObject) -> ResolvedObjects:
        """What a variable holds or a property returns. Anything else is its own value."""
        declaration = resolved.declaration
        match declaration.definition:
            case Function(signatures=(), returns=types):
                return self.instances(declaration.module, types, resolved.owner)
            case Variable(types=types) if types:
                return self.instances(declaration.module, types)
            case Variable() if declaration is not OPAQUE:
                assigned = self._assignments(declaration)
                return self._assigned.get(declaration.place, union, assigned, in_a_cycle=())
            case Variable() | Alias():
                return ()
        return (resolved,)

    def _assignments(self, variable: Declaration) -> Iterator[ResolvedObjects]:
        """What each assignment gives to a variable of a module, or to an attribute of a class."""
        owner, _, name = variable.name.rpartition(".")
        if not owner:
            for files, path in bodies.files(self._namespace, variable.module):
                yield from self._assignments_in(variable.module, files.tree(path), name)
        elif node := bodies.node(self._namespace, Declaration(variable.module, owner)):
            yield from self._assignments_in(variable.module, node, name)
            for method in node.body:
                if isinstance(method, FunctionNode) and method.name in ("__init__", "__post_init__"):
                    yield from self._assignments_in(variable.module, method, f"self.{name}")

    def _assignments_in(
        self, module: str, scope: ast.Module | bodies.DefinitionNode, name: str
    ) -> Iterator[ResolvedObjects]:
        function = scope if isinstance(scope, FunctionNode) else None
        for statement in bodies.flat(scope.body):
            match statement:
                case ast.AnnAssign(ast.Name() | ast.Attribute() as target, annotation):
                    if dotted(target) == name:
                        yield self.instances(module, annotated(annotation))
                case ast.Assign([ast.Name() | ast.Attribute() as target], value):
                    if dotted(target) == name and not is_none(value):
                        yield self._expression(module, value, function)

    def result(self, called: ResolvedObject) -> ResolvedObjects:
        """What a call of a class or a function returns."""
        (module, name, function), owner = called.declaration, called.owner
        if called.declaration.is_class and not called.instance:
            return (ResolvedObject(called.declaration, instance=True),)
        if not isinstance(function, Function):
            return ()
        if owner and function.receives == "cls" and _MAKES_ITS_CLASS.fullmatch(name.rpartition(".")[2]):
            made = self.made_by(owner.declaration) or self.instances(module, function.returns, owner)
            return made or (ResolvedObject(owner.declaration, instance=True),)
        declared = self.instances(module, function.returns, owner)
        # A type variable says no more than a missing annotation does.
        if not declared and all(map(_TYPE_VARIABLE.fullmatch, function.returns)):
            return self.returned(called)
        return declared

    def made_by(self, factory: Declaration) -> ResolvedObjects:
        """What a class such as `AutoModel` makes in place of its own instances."""
        bases = map(self._namespace.at, transformers.made_by(*factory.place))
        return tuple(
            ResolvedObject(base, instance=True, exact=False) for base in bases if base and base.is_class
        )

    def returned(self, called: ResolvedObject, position: int | None = None) -> ResolvedObjects:
        """What a function's `return` statements give, or one position of the tuples that they give."""
        if not isinstance(called.declaration.definition, Function):
            return ()
        key = called.declaration.place, called.owner and (called.owner.identity, called.owner.exact), position
        return self._returned.get(key, self._find_returned, called, position, in_a_cycle=())

    def _find_returned(self, called: ResolvedObject, position: int | None) -> ResolvedObjects:
        node = bodies.node(self._namespace, called.declaration)
        if not isinstance(node, ast.FunctionDef):
            return ()
        module, values = called.declaration.module, origins.returned(node, position)
        return union(self._expression(module, value, node, called) for value in values)

    def _expression(
        self,
        module: str,
        value: ast.expr,
        function: FunctionNode | None,
        method: ResolvedObject | None = None,
    ) -> ResolvedObjects:
        """`function` contains the expression. `method` is that function, as reached through an object."""
        start, steps = origins.of(value, function)
        receiver = method and method.owner
        if isinstance(start, ast.arg) and start.annotation:
            objects = self.instances(module, annotated(start.annotation))
        elif isinstance(start, ast.arg) and start.arg == "self" and receiver:
            objects = (receiver,)
        elif start == SUPER and method and receiver and receiver.declaration.is_class:
            skip = self._namespace.lineage(receiver.declaration).skipped_by_super(method.declaration)
            objects = (receiver._replace(skip=skip),)
        elif isinstance(start, str) and steps[-1:] == (CALL,):
            return self._reach((*module.split("."), start, *steps))
        else:
            return ()
        for step in steps:
            objects = union(self._step(resolved, step) for resolved in objects)
        return tuple(resolved._replace(skip=0) for resolved in objects)

    def _step(self, resolved: ResolvedObject, step: str) -> ResolvedObjects:
        if step == CALL:
            return self.result(resolved)
        member = resolved.member(self._namespace, step)
        return self.value(member) if member else ()
