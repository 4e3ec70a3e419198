"""What stands around every stored object: the format's version, its kind and a checksum."""

import hashlib
import json
from collections.abc import Callable, Mapping
from typing import Any, NoReturn, TypeVar

from ..._data.messages import quoted
from .migration import upgraded

T = TypeVar("T")

FORMAT = 3
_LIBRARY = "sklearn_ftest"
_ADVICE = "Use the text exactly as to_json gave it."


def dumps(kind: str, body: dict[str, Any]) -> str:
    """Return the text of one object. The keys of every dict in ``body`` must be text."""
    envelope = {
        "library": _LIBRARY,
        "format": FORMAT,
        "kind": kind,
        "checksum": _checksum(kind, body),
        "body": body,
    }
    return json.dumps(envelope, separators=(",", ":"), allow_nan=False)


def loads(text: str | bytes, readers: Mapping[str, Callable[[dict[str, Any]], T]]) -> T:
    """Check the text, and give its body to the reader of its kind."""
    envelope = _parsed(text)
    _check_version(envelope.get("format"))
    try:
        kind, body = envelope["kind"], envelope["body"]
        if envelope["checksum"] != _checksum(kind, body):
            raise ValueError("its checksum does not match, so it was changed after it was written")
        if kind in readers:
            return readers[kind](upgraded(body, envelope["format"]))
    except KeyError as error:
        raise _damaged(f"it lacks {error}") from error
    except (ValueError, TypeError, IndexError, AttributeError, ArithmeticError) as error:
        raise _damaged(str(error).rstrip(".")) from error
    raise ValueError(
        f"The text holds a {kind!r}, and this release opens only {quoted(list(readers))}. "
        f"Upgrade {_LIBRARY}."
    )


def require(is_consistent: bool, subject: str) -> None:
    """Refuse fields that contradict each other. `loads` completes the message."""
    if not is_consistent:
        raise ValueError(f"{subject} do not agree")


def _parsed(text: str | bytes) -> dict[str, Any]:
    if not isinstance(text, str | bytes):
        raise TypeError(
            f"from_json takes the text that to_json gave, not a {type(text).__name__}. For a "
            "file, pass Path(name).read_text()."
        )
    try:
        envelope = json.loads(text, parse_constant=_refuse_constant)
    except (ValueError, RecursionError) as error:
        raise _damaged(f"it is not valid JSON ({error})") from error
    if not isinstance(envelope, dict) or envelope.get("library") != _LIBRARY:
        raise ValueError(f"This JSON is damaged, or was not written by {_LIBRARY}. {_ADVICE}")
    return envelope


def _check_version(version: Any) -> None:
    if type(version) is not int or version < 1:
        raise _damaged(f"its format version is {version!r}")
    if version > FORMAT:
        raise ValueError(
            f"The text has format version {version}, which is newer than this release can open "
            f"(version {FORMAT}). Upgrade {_LIBRARY}."
        )


def _checksum(kind: str, body: dict[str, Any]) -> str:
    """Hash the content, so that white space and the order of fields may change."""
    content = json.dumps([kind, body], separators=(",", ":"), sort_keys=True, allow_nan=False)
    return hashlib.sha256(content.encode()).hexdigest()


def _refuse_constant(name: str) -> NoReturn:
    raise ValueError(f"{name} is not a JSON number")


def _damaged(cause: str) -> ValueError:
    return ValueError(f"The stored text is damaged: {cause}. {_ADVICE}")
