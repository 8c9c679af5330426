"""Keeping a site within its size cap, and its disk above the free-space floor."""

import shutil
from dataclasses import dataclass
from pathlib import Path

from edgeghost.settings import Settings
from edgeghost.site import Site
from edgeghost.site.removal import evict_pictures, evict_scores, evictable, usage

MB = 1_000_000


@dataclass(frozen=True)
class Room:
    """How a disk stands against its floor, in bytes."""

    free: int
    floor: int

    @classmethod
    def measure(cls, path: Path, settings: Settings) -> "Room":
        """The floor is `min_free_mb`, or a tenth of a disk too small for that."""
        disk = shutil.disk_usage(path)
        return cls(disk.free, min(int(settings.min_free_mb * MB), disk.total // 10))

    @property
    def for_pictures(self) -> int:
        """Bytes. Eviction starts at the floor, and pictures stop only if that fails to keep half of it."""
        return self.free - self.floor // 2

    @property
    def for_scores(self) -> bool:
        """What is left below this is for labels."""
        return self.free > min(self.floor / 4, 16 * MB)


def make_room(site: Site, settings: Settings, *, incoming: int = 0) -> None:
    """Evict unlabelled pictures, in the order that leaves the estimates unbiased, and then the oldest frame scores."""
    room, cap = Room.measure(site.path, settings), settings.max_site_mb * MB
    over_cap = usage(site).total - cap if cap else 0
    under_floor = room.floor + incoming - room.free
    # Where something else has filled the disk, emptying the log would cost it all and cure nothing.
    if under_floor > 0 and under_floor > evictable(site) + incoming:
        under_floor = 0
    if (needed := int(max(over_cap, under_floor))) <= 0:
        return
    from edgeghost.field.eviction import eviction_order

    # Going a little further spares doing it again for every new picture.
    needed -= evict_pictures(site, eviction_order(site), needed + usage(site).total // 50)
    evict_scores(site, needed - incoming)
