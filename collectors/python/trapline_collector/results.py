import json
from collections.abc import Mapping
from typing import Any

LONGEST_TEXT = 256_000


def cut(text: str) -> str:
    """Both ends are kept, since a test summary comes last."""
    half = LONGEST_TEXT // 2
    return f"{text[:half]}\n…\n{text[-half:]}" if len(text) > LONGEST_TEXT else text


def text_of(value: object) -> str:
    if isinstance(value, str):
        return value
    if isinstance(value, bytes):
        return value.decode(errors="replace")
    try:
        return json.dumps(value, default=repr, ensure_ascii=False, allow_nan=False)
    except (TypeError, ValueError):
        return json.dumps(repr(value))


def _field(value: object, name: str) -> object:
    return value.get(name) if isinstance(value, Mapping) else getattr(value, name, None)


def _shape_of(value: object) -> tuple[str | None, int | None]:
    """The output and exit code in what `subprocess` and its like return or raise."""
    streams = [_field(value, "stdout"), _field(value, "stderr")]
    texts = streams if any(streams) else [*streams, _field(value, "output")]
    parts = [text_of(text) for text in texts if isinstance(text, str | bytes)]
    codes = (_field(value, name) for name in ("returncode", "exit_code"))
    exit_code = next((code for code in codes if type(code) is int), None)
    return "\n".join(filter(None, parts)) if parts else None, exit_code


def result_of(returned: object) -> dict[str, Any]:
    output, exit_code = _shape_of(returned)
    if output is None and returned is not None:
        output = text_of(returned)
    return {"output": output or "", "exit_code": exit_code}


def failure_of(error: BaseException) -> dict[str, Any]:
    output, exit_code = _shape_of(error)
    return {"output": output or f"{type(error).__name__}: {error}", "exit_code": exit_code, "failed": True}
