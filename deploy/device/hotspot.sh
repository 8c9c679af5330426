#!/bin/sh
# Makes the device its own Wi-Fi network, now and at every boot, through NetworkManager.
set -eu

if [ "$(id -u)" != 0 ] || [ $# -gt 1 ] || { [ $# = 1 ] && [ "$1" != off ]; }; then
    echo "Usage: sudo sh hotspot.sh [off]" >&2
    exit 1
fi
if ! command -v nmcli >/dev/null || [ ! -x /usr/sbin/dnsmasq ]; then
    echo "Error: A hotspot needs: sudo apt install network-manager dnsmasq-base wpasupplicant" >&2
    exit 1
fi
if [ $# = 1 ]; then
    exec nmcli connection delete edgeghost-hotspot
fi
if ! nmcli --get-values TYPE device | grep -qx wifi; then
    echo "Error: This device has no Wi-Fi that NetworkManager can use." >&2
    exit 1
fi

profile=/etc/NetworkManager/system-connections/edgeghost-hotspot.nmconnection
if [ ! -s $profile ]; then
    umask 077
    # Plain WPA2, without protected management frames (pmf=1), which not every radio offers as an access point.
    cat >$profile <<END
[connection]
id=edgeghost-hotspot
type=wifi
autoconnect-priority=100

[wifi]
mode=ap
band=bg
ssid=$(printf 'EdgeGhost-%.22s' "$(uname -n)")

[wifi-security]
key-mgmt=wpa-psk
proto=rsn
pairwise=ccmp
group=ccmp
pmf=1
psk=$(head -c 512 /dev/urandom | LC_ALL=C tr -dc 'a-km-np-z2-9' | cut -c 1-14)

[ipv4]
method=shared
address1=10.42.0.1/24

[ipv6]
method=disabled
END
fi
# Told first, since a login over Wi-Fi ends here.
sed -n 's/^ssid=/Network:  /p; s/^psk=/Password: /p' $profile
echo "The device is 10.42.0.1 there. With lan = true in the settings, pair a phone with: edgeghost pair"
trap '' HUP
nmcli radio wifi on
nmcli connection load $profile
nmcli connection up edgeghost-hotspot
