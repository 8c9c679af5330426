"""Whether this device is fit to run: every check, each failure with its remedy. No site is made or changed."""

import re
import time
from collections.abc import Sequence
from contextlib import ExitStack
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import Any

from edgeghost.alerts.choice import choose_receivers
from edgeghost.alerts.command import is_foreign
from edgeghost.errors import EdgeGhostError
from edgeghost.field.choice import choose_among
from edgeghost.model import Classifier
from edgeghost.model.runtime import providers
from edgeghost.monitor import checks
from edgeghost.monitor.checks import Check, FoundCamera
from edgeghost.monitor.device import Device, read_device
from edgeghost.monitor.speed import Speed, measure_speed
from edgeghost.settings import Settings
from edgeghost.site.folder import locate
from edgeghost.site.models import Models
from edgeghost.site.peek import Glance, peek
from edgeghost.sources.framing import Framing

SLOWEST = 5.0
"""Frames a second below which an animal can cross the picture between too few scores to raise an alarm."""


@dataclass(frozen=True)
class Diagnosis:
    """The checks, and the readings behind them."""

    checks: tuple[Check, ...]
    cameras: tuple[FoundCamera, ...]
    classifier: Classifier | None
    speed: Speed | None
    device: Device

    @property
    def failures(self) -> list[Check]:
        return [check for check in self.checks if check.status == "failed"]

    def to_json(self) -> dict[str, Any]:
        return {
            "ok": not self.failures,
            "checks": [asdict(check) for check in self.checks],
            "cameras": [asdict(camera) for camera in self.cameras],
            "model": self.classifier and _model_json(self.classifier),
            "providers": list(providers()),
            "speed": self.speed and asdict(self.speed),
            "device": self.device.to_json(),
        }


def diagnose(
    site: str | Path | None = None,
    *,
    model: str | Path | None = None,
    positive: Sequence[str] = (),
    provider: str | None = None,
) -> Diagnosis:
    """Check the device with `model` or, by default, the model that `edgeghost run` would use."""
    folder = locate(site)
    with ExitStack() as stack:
        site_check, settings, glance = _check_site(folder, provider, stack)
        model_check, classifier, speed = _check_model(glance.models, model, positive, settings.provider)
    now = time.time() + glance.clock_correction
    device, cameras = read_device(now), checks.find_cameras()
    findings = [
        checks.check_cameras(cameras),
        model_check,
        *([_check_speed(speed)] if speed else []),
        site_check,
        checks.check_disk(folder, settings.min_free_mb),
        checks.check_permissions(folder),
        checks.check_clock(device, now, glance.last_run),
        checks.check_battery(device),
        checks.check_temperature(device),
    ]
    return Diagnosis(tuple(findings), tuple(cameras), classifier, speed, device)


def _check_site(folder: Path, provider: str | None, stack: ExitStack) -> tuple[Check, Settings, Glance]:
    settings = Settings(provider=provider or Settings.provider)
    try:
        settings = Settings.load(folder, provider=provider)
        Framing.parse(settings.rotate, settings.crop)
        # Only its owner runs a site's command, so only the owner can tell whether it is there.
        choose_receivers(replace(settings, alarm_command="") if is_foreign(folder) else settings, folder, live=True)
        glance = stack.enter_context(peek(folder))
    except (EdgeGhostError, OSError) as error:
        return _failure("site", error), settings, Glance()
    detail = str(folder) if glance.models else f"None yet; `edgeghost run` will make {folder}"
    return Check("site", "ok", detail), settings, glance


def _check_model(
    models: Models | None, model: str | Path | None, positive: Sequence[str], provider: str
) -> tuple[Check, Classifier | None, Speed | None]:
    try:
        classifier = choose_among(models, model, positive, provider)
        speed = measure_speed(classifier)
    except (EdgeGhostError, OSError) as error:
        return _failure("model", error), None, None
    others = [name for name in providers() if name not in classifier.provider.split("+")]
    detail = f"{classifier.name} ({classifier.id}), {classifier.size_bytes / 1e6:.1f} MB, runs on {classifier.provider}"
    detail += f"; --provider also offers {', '.join(others)}" * bool(others)
    return Check("model", "ok", detail), classifier, speed


def _check_speed(speed: Speed) -> Check:
    detail = f"{speed.one_core:g} frames/s from a 720p camera; {speed.all_cores:g} from files, on {speed.cores} cores"
    if speed.one_core < SLOWEST:
        remedy = "A passing animal may be missed. Use a smaller model, or an accelerator with --provider."
        return Check("speed", "warning", detail, remedy)
    return Check("speed", "ok", detail)


def _failure(name: str, error: Exception) -> Check:
    """Our messages give the cause in their first sentence, and the remedy after it."""
    cause, *remedy = re.split(r"(?<=[.?]) (?=[A-Z])", str(error), maxsplit=1)
    return Check(name, "failed", cause, remedy[0] if remedy else "Put that right, and run this again.")


def _model_json(classifier: Classifier) -> dict[str, Any]:
    return {
        "id": classifier.id,
        "name": classifier.name,
        "path": str(classifier.path),
        "size_bytes": classifier.size_bytes,
        "provider": classifier.provider,
        "classes": list(classifier.classes.names),
        "positive": list(classifier.classes.positive),
        "understood": [asdict(fact) for fact in classifier.understood],
    }
