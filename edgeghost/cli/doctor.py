"""`edgeghost doctor`."""

from typing import TYPE_CHECKING

from edgeghost.cli.options import JsonOption, ModelOption, PositiveOption, ProviderOption, SiteOption
from edgeghost.cli.output import print_result
from edgeghost.errors import EdgeGhostError

if TYPE_CHECKING:
    from edgeghost.model import Classifier
    from edgeghost.monitor.checks import Check


def doctor(
    model: ModelOption = None,
    positive: PositiveOption = None,
    provider: ProviderOption = None,
    site: SiteOption = None,
    as_json: JsonOption = False,
) -> None:
    """Check the cameras, model, speed, disk, permissions, clock and battery. Nothing is changed.

    Example: edgeghost doctor --model exports/hens.onnx --positive fox
    """
    from edgeghost.monitor.doctor import diagnose

    diagnosis = diagnose(site, model=model, positive=positive or (), provider=provider)
    lines = [line for check in diagnosis.checks for line in _check_lines(check)]
    if diagnosis.classifier:
        lines += _understood_lines(diagnosis.classifier)
    print_result(diagnosis.to_json(), "\n".join(lines), as_json=as_json)
    if diagnosis.failures:
        # Beside JSON, standard error is all that a person sees.
        told = [f"{check.detail} {check.remedy}" for check in diagnosis.failures] if as_json else []
        names = ", ".join(check.name for check in diagnosis.failures)
        raise EdgeGhostError(" ".join([f"Not ready to run: {names} failed.", *told]))


def _check_lines(check: "Check") -> list[str]:
    status = "FAILED" if check.status == "failed" else check.status
    remedy = check.remedy.splitlines() if check.remedy else []
    return [f"{check.name:<12} {status:<8} {check.detail}", *(f"{'':<22}{line}" for line in remedy)]


def _understood_lines(classifier: "Classifier") -> list[str]:
    from edgeghost.model.settings import spell

    lines = ["", f"What was understood of {classifier.path}:"]
    for fact in classifier.understood:
        many = isinstance(fact.value, list) and len(fact.value) > 6
        value = f"{spell(fact.value[:3])[:-1]}, … {len(fact.value)} in all]" if many else spell(fact.value)
        lines.append(f"  {f'{fact.key} = {value}':<44}  # from {fact.origin}")
    return lines
