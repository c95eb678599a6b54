"""What surrounds each call: a seed going in, and checked values or a readable error coming out."""

import random
import re
import sys
from collections.abc import Callable

from componentize_py_types import Err
from wit_world.imports.types import Shaped

from ._settings import Refusal

# The build mounts the plugin's folder here, as the second entry of the Python path.
_PLUGIN_FOLDER = "/1/"
_SURROGATE = re.compile("[\ud800-\udfff]")


def run[T](seed: int, body: Callable[[], T]) -> T:
    # Each call starts from the build's snapshot of the interpreter, so `random` would repeat itself.
    random.seed(seed)
    try:
        return body()
    except Refusal as refusal:
        raise Err(well_formed(str(refusal))) from None
    except (Exception, SystemExit) as error:  # noqa: BLE001 - whatever escaped would crash with no message
        raise Err(well_formed(_describe(error))) from None
    finally:
        # The interpreter never exits, so nothing else would.
        sys.stdout.flush()
        sys.stderr.flush()


def _describe(error: BaseException) -> str:
    """The place comes before the message, since the host cuts a long error short."""
    place = ""
    trace = error.__traceback__
    while trace:
        file = trace.tb_frame.f_code.co_filename
        if file.startswith(_PLUGIN_FOLDER) and "/site-packages/" not in file:
            place = f" at {file.removeprefix(_PLUGIN_FOLDER)}:{trace.tb_lineno}"
        trace = trace.tb_next
    message = str(error)
    if isinstance(error, ModuleNotFoundError):
        message += "; import it at the top of plugin.py, so that the build includes it"
    return f"{type(error).__name__}{place}{': ' if message else ''}{message}"


def checked[T](value: object, kind: type[T], what: str) -> T:
    """The bindings crash on a value of the wrong type, without saying which."""
    if not isinstance(value, kind):
        raise TypeError(f"{what} must be {kind.__name__}, not {type(value).__name__}")
    return value


def checked_text(value: object, what: str) -> str:
    return well_formed(checked(value, str, what))


def checked_shaped(value: object, method: str) -> Shaped:
    if isinstance(value, Shaped):
        return Shaped(checked_text(value.text, "`Shaped.text`"), bool(value.end))
    return Shaped(checked_text(value, f"the result of `{method}`"), end=False)


def well_formed(text: str) -> str:
    """The contract's strings cannot hold a surrogate."""
    return _SURROGATE.sub("\ufffd", text)
