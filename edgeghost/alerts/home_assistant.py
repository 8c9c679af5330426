"""The messages from which Home Assistant makes a device and its entities."""

import hashlib
from typing import Any

from edgeghost import __version__
from edgeghost.alerts.receiver import Sender

_DIAGNOSTIC = {"entity_category": "diagnostic"}
_ENTITIES: dict[str, tuple[str, str, str, dict[str, Any]]] = {
    "seen": (
        "binary_sensor",
        "health",
        # "None" shows as unknown: a camera that sees nothing must not report "clear".
        "'None' if value_json.state != 'watching' else 'ON' if value_json.alarming else 'OFF'",
        {"device_class": "occupancy"},
    ),
    "alarm": (
        "event",
        "alarm",
        "dict(value_json, event_type='late_alarm' if value_json.late else 'alarm') | tojson",
        {"event_types": ["alarm", "late_alarm"]},
    ),
    "problem": ("binary_sensor", "health", "'ON' if value_json.problem else 'OFF'", {"device_class": "problem"}),
    "state": ("sensor", "health", "value_json.state", _DIAGNOSTIC),
    "threshold": ("sensor", "health", "value_json.threshold", _DIAGNOSTIC),
    "labels": ("sensor", "health", "value_json.labels", _DIAGNOSTIC),
    "rate": ("sensor", "health", "value_json.rate", _DIAGNOSTIC | {"unit_of_measurement": "frames/s"}),
}
"""For each entity: its component, the topic that it reads, its template, and its other options."""


def discovery(prefix: str, base: str, sender: Sender) -> dict[str, dict[str, Any]]:
    """Each entity's configuration, by topic. `base` is the start of the device's own topics."""
    node = f"edgeghost_{hashlib.sha256(base.encode()).hexdigest()[:12]}"
    device = {"identifiers": [node], "name": f"EdgeGhost {sender.device}", "sw_version": __version__}
    target = sender.health()["target"]
    return {
        f"{prefix}/{component}/{node}/{key}/config": {
            "name": target if key == "seen" else key.capitalize(),
            "unique_id": f"{node}_{key}",
            "device": device,
            "availability_topic": f"{base}/availability",
            "state_topic": f"{base}/{topic}",
            "value_template": f"{{{{ {template} }}}}",
            "qos": 1,
            **options,
        }
        for key, (component, topic, template, options) in _ENTITIES.items()
    }
