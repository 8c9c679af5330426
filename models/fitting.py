"""The training loop that both looks share."""

from collections.abc import Callable
from functools import partial

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from models.photos import Pixels

# One mean and deviation for all channels, so that the exported graph can take bytes as they are.
MEAN, DEVIATION = 114, 57.6


def quick_precision() -> torch.autocast:
    """Compute in bfloat16 where the processor has instructions for it. Elsewhere float32 is far quicker."""
    return torch.autocast("cpu", torch.bfloat16, enabled=torch.cpu.get_capabilities().get("avx512_bf16", False))


def to_batch(pictures: list[Pixels]) -> Tensor:
    return ((torch.from_numpy(np.stack(pictures)).float() - MEAN) / DEVIATION).permute(0, 3, 1, 2)


def fit(net: nn.Module, loss: Callable[[], Tensor], *, steps: int, rates: dict[nn.Module, float]) -> None:
    """Train the parts of `net` that `rates` names, each at its own rate."""
    net.requires_grad_(False).to(memory_format=torch.channels_last)
    slow = [part for part in net.modules() if isinstance(part, nn.Conv2d) and part.groups > 1 and part.stride[0] > 1]
    for conv in slow:
        conv.forward = partial(_strided_depthwise, conv)
    groups = [{"params": list(part.requires_grad_(True).parameters()), "lr": rate} for part, rate in rates.items()]
    optimiser = torch.optim.AdamW(groups, weight_decay=0, fused=True)
    schedule = torch.optim.lr_scheduler.OneCycleLR(
        optimiser, list(rates.values()), total_steps=steps, pct_start=0.15, cycle_momentum=False
    )
    recent = []
    for step in range(1, steps + 1):
        with quick_precision():
            value = loss()
        optimiser.zero_grad()
        value.backward()
        nn.utils.clip_grad_norm_(net.parameters(), 5)
        optimiser.step()
        schedule.step()
        recent.append(value.item())
        if step % 250 == 0:
            print(f"Step {step} of {steps}, loss {np.mean(recent[-250:]):.3f}", flush=True)
    for conv in slow:
        del conv.forward
    net.eval().requires_grad_(False)


def _strided_depthwise(conv: nn.Conv2d, maps: Tensor) -> Tensor:
    """The same result as `conv`, whose own backward pass on a CPU takes as long as the rest of the net's."""
    dense = functional.conv2d(maps, conv.weight, conv.bias, 1, conv.padding, 1, conv.groups)
    return functional.avg_pool2d(dense, 1, conv.stride)
