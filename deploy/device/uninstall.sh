#!/bin/sh
# Removes EdgeGhost. The site stays, and so do the user and group that own it.
set -eu

if [ $# -gt 0 ] || [ "$(id -u)" != 0 ]; then
    echo "Usage: sudo sh uninstall.sh (removes the program and the service, and keeps the site)" >&2
    exit 1
fi
for unit in edgeghost-kiosk.service edgeghost.service; do
    if [ -e /etc/systemd/system/$unit ]; then
        [ ! -d /run/systemd/system ] || systemctl stop $unit
        systemctl disable --quiet $unit
        rm /etc/systemd/system/$unit
    fi
done
[ ! -d /run/systemd/system ] || systemctl daemon-reload
rm -rf /opt/edgeghost /var/cache/edgeghost /var/cache/edgeghost-kiosk /usr/local/bin/edgeghost
echo "EdgeGhost is removed. Its site, with every label, is still in /var/lib/edgeghost."
if [ -e /etc/NetworkManager/system-connections/edgeghost-hotspot.nmconnection ]; then
    echo "The hotspot stays on, since you may be using it. To end it: sudo nmcli connection delete edgeghost-hotspot"
fi
