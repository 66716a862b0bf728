"""Named tuples that are quick to define. Those of `typing` would add a sixth to the start-up."""

from __future__ import annotations

from operator import itemgetter
from typing import TYPE_CHECKING, Any


class _Named(type):
    """Makes the class that `typing.NamedTuple` would, in far less time, by compiling nothing."""

    def __new__(cls, name: str, bases: tuple[type, ...], body: dict[str, Any]) -> Any:
        made: Any = super().__new__(cls, name, bases, body | {"__slots__": ()})
        if fields := tuple(made.__annotations__):
            made._fields = made.__match_args__ = fields  # type: ignore[misc]
            made._field_defaults = {field: body[field] for field in fields if field in body}
            for n, field in enumerate(fields):
                setattr(made, field, property(itemgetter(n)))
        return made


if TYPE_CHECKING:
    from typing import NamedTuple as NamedTuple
else:

    class NamedTuple(tuple, metaclass=_Named):
        """The base of the named tuples that counts load, of which there are over a hundred."""

        _fields = ()

        def __new__(cls, /, *values, **named):
            if named or len(values) != len(cls._fields):
                rest, known = cls._fields[len(values) :], cls._field_defaults | named
                values += tuple([known[field] for field in rest if field in known])
                if len(values) != len(cls._fields) or named.keys() - rest:
                    raise TypeError(f"{cls.__name__} takes {', '.join(cls._fields)}")
            return tuple.__new__(cls, values)

        @classmethod
        def _make(cls, values):
            return cls(*values)

        def _replace(self, /, **changes):
            changed = tuple.__new__(type(self), map(changes.pop, self._fields, self))
            if changes:
                raise TypeError(f"{type(self).__name__} has no {', '.join(changes)}")
            return changed

        def _asdict(self):
            return dict(zip(self._fields, self, strict=True))

        def __getnewargs__(self):
            return tuple(self)

        def __repr__(self):
            fields = (f"{field}={value!r}" for field, value in self._asdict().items())
            return f"{type(self).__name__}({', '.join(fields)})"
