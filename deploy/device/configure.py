"""The installer's part in a site's settings. It changes only the keys that it is asked to."""

import argparse
import json
import re
import sys
from pathlib import Path

from edgeghost.errors import EdgeGhostError
from edgeghost.monitor.checks import find_cameras
from edgeghost.settings import FILE_NAME, Settings
from edgeghost.site.folder import Folder

FIRST = """\
# EdgeGhost's settings. After a change: sudo systemctl restart edgeghost
# The manual is in /opt/edgeghost/current/docs.

# rotate = 90
# fps = 10
# mqtt_url = "mqtt://user:password@broker"
# webhook_url = "https://host/path"
# alarm_command = "/usr/local/bin/buzz"

"""


def configure(site: Path, *, source: str = "", lan: bool = False) -> None:
    """Set a source, and open the console to phones. A new site gets the first camera that is found."""
    path = site / FILE_NAME
    if not source and not path.exists():
        source = next((camera.source for camera in find_cameras()), "0")
    Settings.load(site)  # A file that the service would refuse is better told of now.
    lines = (path.read_text(encoding="utf-8-sig") if path.exists() else FIRST).splitlines()
    changes = {key: value for key, value in {"source": source, "lan": lan}.items() if value}
    for key, value in changes.items():
        lines = [line for line in lines if not re.match(rf"\s*[\"']?{key}[\"']?\s*=", line, re.IGNORECASE)]
        lines.append(f"{key} = {json.dumps(value, ensure_ascii=False)}")
    if changes:
        Folder(site).write(f"{FILE_NAME}.new", "\n".join([*lines, ""]).encode(), sync=True).replace(path)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("site", type=Path)
    parser.add_argument("--source", default="")
    parser.add_argument("--lan", action="store_true")
    try:
        configure(**vars(parser.parse_args()))
    except (EdgeGhostError, OSError) as error:
        sys.exit(f"Error: {error}")
