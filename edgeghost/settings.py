"""A site's settings: its `settings.toml`, overridden by the environment, and then by flags."""

import difflib
import math
import os
import tomllib
from dataclasses import dataclass, field, fields
from pathlib import Path
from typing import Any

from edgeghost.errors import InputError

FILE_NAME = "settings.toml"
_TRUTH = {"true": True, "yes": True, "on": True, "1": True, "false": False, "no": False, "off": False, "0": False}
_KINDS = {bool: "true or false", int: "a whole number, 0 or more", float: "a number, 0 or more", str: "text in quotes"}
_ELSEWHERE = {"threshold": "tune --set T", "model": "run --model M", "positive": "run --positive CLASS"}


@dataclass(frozen=True)
class Settings:
    """Each is also an environment variable: `max_site_mb` is `EDGEGHOST_MAX_SITE_MB`."""

    source: str = field(default="0", repr=False)
    rotate: int = 0
    crop: str = ""
    fps: float = 0.0
    provider: str = "cpu"
    skip_unchanged: bool = True
    max_site_mb: float = 4000.0
    min_free_mb: float = 500.0
    console: bool = False
    port: int = 8642
    lan: bool = False
    lan_address: str = ""
    lan_names: str = ""
    tls: bool = False
    tls_cert: str = ""
    tls_key: str = ""
    mqtt_url: str = field(default="", repr=False)
    mqtt_password: str = field(default="", repr=False)
    mqtt_topic: str = ""
    mqtt_discovery: str = "homeassistant"
    webhook_url: str = field(default="", repr=False)
    webhook_token: str = field(default="", repr=False)
    alarm_ca_file: str = ""
    alarm_cert_file: str = ""
    alarm_command: str = field(default="", repr=False)
    alarm_command_timeout: float = 10.0
    alarm_command_max_age: float = 60.0
    alarms_from_files: bool = False

    @classmethod
    def load(cls, site: Path, **flags: object) -> "Settings":
        """The settings of the site in a folder. A flag that is None wasn't given."""
        path = site / FILE_NAME
        given = {key: (value, f"{path}: {key}") for key, value in _read(path).items()}
        kinds = {each.name: type(each.default) for each in fields(cls)}
        for key in given.keys() - kinds.keys():
            raise InputError(f"{path}: there is no setting {key!r}. {_hint(key, list(kinds))}")
        for key in kinds:
            if value := os.environ.get(variable := f"EDGEGHOST_{key.upper()}"):
                given[key] = value, variable
            if flags.get(key) is not None:
                given[key] = flags[key], f"--{key.replace('_', '-')}"
        return cls(**{key: _convert(value, kinds[key], origin) for key, (value, origin) in given.items()})


def _hint(key: str, known: list[str]) -> str:
    if key in _ELSEWHERE:
        return f"Set it with `edgeghost {_ELSEWHERE[key]}`, and the site remembers."
    nearest = difflib.get_close_matches(key, known, n=1)
    return f"Did you mean {nearest[0]!r}?" if nearest else f"The settings are {', '.join(known)}."


def _read(path: Path) -> dict[str, Any]:
    if not path.is_file():
        return {}
    try:
        table = tomllib.loads(path.read_text(encoding="utf-8-sig"))
    except ValueError as error:
        raise InputError(f"{path} isn't valid TOML in UTF-8: {error}. Text goes in quotes.") from None
    return {key.lower().replace("-", "_"): value for key, value in table.items()}


def _convert(value: object, kind: type, origin: str) -> Any:
    """Values are never echoed: a setting may be a secret."""
    try:
        if isinstance(value, list | dict):
            raise ValueError
        converted = _TRUTH[str(value).strip().lower()] if kind is bool else kind(str(value))
        if kind in (int, float) and not 0 <= converted < math.inf:
            raise ValueError
    except (KeyError, ValueError):
        raise InputError(f"{origin} must be {_KINDS[kind]}.") from None
    return converted
