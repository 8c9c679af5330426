#!/bin/bash
# Runs device.sh in an arm64 Debian 12 root under qemu-user, without a network.
#
# Usage, as root: deploy/check/arm64.sh ROOT BUNDLE [COMMAND...]
# ROOT is made on first use. A COMMAND is run there in place of device.sh.
# Needs debootstrap, qemu-user-static and Linux 6.7. Mounts and the emulator's registration end with the script.
set -euo pipefail
[ $# -ge 2 ] || { sed -n 's/^# \{0,1\}//; 2,6p' "$0" >&2; exit 1; }
root=$(realpath --canonicalize-missing "$1") bundle=$(realpath "$2") here=$(dirname "$(realpath "$0")")
shift 2
if [ -e "$root" ] && [ ! -e "$root/usr/lib/aarch64-linux-gnu" ] || [ "$root" = / ]; then
    echo "$root is in use. Name a new folder." >&2
    exit 1
fi

# A user namespace has a binfmt_misc of its own. This process only keeps one open.
unshare --user sleep infinity &
holder=$!
trap 'kill $holder' EXIT
until [ "$(readlink /proc/$holder/ns/user)" != "$(readlink /proc/self/ns/user)" ]; do sleep 0.1; done
echo "0 0 65536" | tee /proc/$holder/uid_map >/proc/$holder/gid_map

inside() {
    # shellcheck disable=SC2016  # These variables are the inner shell's.
    nsenter --user --target $holder unshare --mount --net --pid --fork --mount-proc sh -ec '
        mount -t binfmt_misc none /proc/sys/fs/binfmt_misc
        cat /usr/lib/binfmt.d/qemu-aarch64.conf >/proc/sys/fs/binfmt_misc/register
        ip link set lo up
        root=$1 bundle=$2 here=$3
        shift 3
        mkdir -p "$root/media/bundle" "$root/media/check"
        mount -t proc proc "$root/proc"
        mount --bind "$root/cpuinfo" "$root/proc/cpuinfo"
        mount --rbind /sys "$root/sys"
        mount --bind -o ro "$bundle" "$root/media/bundle"
        mount --bind -o ro "$here" "$root/media/check"
        export QEMU_CPU=cortex-a72
        chroot "$root" env -i QEMU_CPU=$QEMU_CPU HOME=/root LANG=C.UTF-8 PATH=/usr/local/bin:/usr/sbin:/usr/bin "$@"
    ' sh "$root" "$bundle" "$here" "$@"
}

[ -e "$root" ] || debootstrap --foreign --variant=minbase --arch=arm64 --include=python3,systemd bookworm "$root"
# The processor is a Raspberry Pi 4's. onnxruntime crashes at import if /proc/cpuinfo describes the host's.
for core in $(seq 0 $(($(nproc --all) - 1))); do
    printf '%s\t: %s\n' processor "$core" Features "fp asimd evtstrm crc32 cpuid" "CPU implementer" 0x41 \
        "CPU architecture" 8 "CPU variant" 0x0 "CPU part" 0xd08 "CPU revision" 3
    echo
done >"$root/cpuinfo"
[ ! -e "$root/debootstrap" ] || inside container=lxc /debootstrap/debootstrap --second-stage
[ $# -gt 0 ] || set -- sh /media/check/device.sh /media/bundle
inside "$@"
