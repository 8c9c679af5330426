"""A local program for each alarm, such as a buzzer's or a door's. It gets the alarm as JSON on standard input."""

import json
import os
import shlex
import shutil
import signal
import subprocess
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from edgeghost.alerts.receiver import Message, Receiver, Sender, UndeliveredError, reason
from edgeghost.errors import InputError
from edgeghost.settings import Settings

_WITHHELD = ("EDGEGHOST_MQTT_", "EDGEGHOST_WEBHOOK_", "EDGEGHOST_SOURCE", "EDGEGHOST_TOKEN", "NOTIFY_SOCKET")


class Command(Receiver):
    """No shell is involved, and nothing of the alarm is ever part of the command."""

    name = "command"

    def __init__(self, settings: Settings, site: Path) -> None:
        _check_owner(site)
        try:
            program, *arguments = shlex.split(settings.alarm_command, posix=os.name == "posix")
        except ValueError:
            raise InputError("alarm_command must name a program, and close each of its quotes.") from None
        if (
            found := shutil.which(site / Path(program).expanduser()) if "/" in program else shutil.which(program)
        ) is None:
            raise InputError(
                "alarm_command doesn't start with a program that can be run. Check its path, and chmod +x."
            )
        if not settings.alarm_command_timeout:
            raise InputError("alarm_command_timeout must be more than 0 seconds.")
        self._command, self._program = [found, *arguments], Path(found).name
        self._timeout, self.max_age = settings.alarm_command_timeout, settings.alarm_command_max_age
        self.grace = self._timeout + 2  # Cut short, it might leave the buzzer on.

    def send(self, sender: Sender, message: Callable[[], Message]) -> None:
        environment = {key: value for key, value in os.environ.items() if not key.startswith(_WITHHELD)}
        try:
            process = subprocess.Popen(
                self._command, stdin=subprocess.PIPE, stdout=subprocess.DEVNULL, env=environment, start_new_session=True
            )
        except OSError as error:
            raise UndeliveredError(f"can't start {self._program} ({reason(error)})") from None
        try:
            process.communicate(f"{json.dumps(message())}\n".encode(), self._timeout)
        except subprocess.TimeoutExpired:
            _end(process)
            raise UndeliveredError(f"{self._program} took more than {self._timeout:g} s, and was ended") from None
        if process.returncode:
            raise UndeliveredError(f"{self._program} ended with status {process.returncode}")


def is_foreign(site: Path) -> bool:
    """Whether a site belongs to another user, such as the service's."""
    return os.name == "posix" and site.exists() and site.stat().st_uid != os.geteuid()


def _check_owner(site: Path) -> None:
    """Whoever may write to a site may edit its settings, and mustn't gain another user's rights by that."""
    if is_foreign(site) and not os.environ.get("EDGEGHOST_ALARM_COMMAND"):
        raise InputError(
            f"The alarm_command of {site} runs only as the owner of that folder. "
            "Run as that user (sudo -u), or give the command yourself in EDGEGHOST_ALARM_COMMAND."
        )


def _end(process: "subprocess.Popen[bytes]") -> None:
    """End a program and its children, after a moment in which to switch things off."""
    if os.name == "posix":
        for number in (signal.SIGTERM, signal.SIGKILL):
            with suppress(OSError, subprocess.TimeoutExpired):
                os.killpg(process.pid, number)
                process.wait(1)
    else:
        process.kill()
