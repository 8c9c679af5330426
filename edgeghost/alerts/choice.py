"""From settings to receivers."""

from collections.abc import Callable
from pathlib import Path

from edgeghost.alerts.receiver import Receiver
from edgeghost.settings import Settings


def choose_receivers(
    settings: Settings, site: Path, *, live: bool, tell: Callable[[str], object] = lambda _: None
) -> list[Receiver]:
    """The receivers that a site's settings name, checked but not yet contacted.

    A door shouldn't open for last week's photos, so a source that isn't live has none unless the settings ask.
    """
    if not (live or settings.alarms_from_files):
        if settings.alarm_command or settings.mqtt_url or settings.webhook_url:
            tell("This source isn't live, so its alarms are sent nowhere. To send them, add --alarms-from-files.")
        return []
    # Each kind imports its own library, so that a run pays only for those it uses.
    receivers: list[Receiver] = []
    if settings.alarm_command:
        from edgeghost.alerts.command import Command

        receivers.append(Command(settings, site))
    if settings.mqtt_url:
        from edgeghost.alerts.mqtt import Mqtt

        receivers.append(Mqtt(settings, site))
    if settings.webhook_url:
        from edgeghost.alerts.webhook import Webhook

        receivers.append(Webhook(settings, site))
    return receivers
