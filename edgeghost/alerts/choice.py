"""From settings to receivers."""

from pathlib import Path

from edgeghost.alerts.receiver import Receiver
from edgeghost.settings import Settings


def choose_receivers(settings: Settings, site: Path) -> list[Receiver]:
    """The receivers that the settings of the site in a folder name, checked but not yet contacted."""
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
