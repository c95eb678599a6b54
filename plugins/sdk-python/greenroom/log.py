"""Lines for the operator's log. `print` goes there too."""

from wit_world.imports import log as host

from ._call import well_formed


def debug(*values: object) -> None:
    _write(host.Level.DEBUG, values)


def info(*values: object) -> None:
    _write(host.Level.INFO, values)


def warn(*values: object) -> None:
    _write(host.Level.WARN, values)


def _write(level: host.Level, values: tuple[object, ...]) -> None:
    host.write(level, well_formed(" ".join(map(str, values))))
