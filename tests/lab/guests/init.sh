#!/bin/busybox sh
# shellcheck shell=dash
# A guest's first process. /etc/setup, which the test writes, mounts the disks.
set -e
export PATH=/bin
/bin/busybox mkdir -p /proc /sys /dev /tmp /run /sbin /root /home/user /var/tmp /data
/bin/busybox mount -t proc proc /proc
/bin/busybox --install -s /bin
ln -s /bin/modprobe /sbin/modprobe
mount -t sysfs sysfs /sys
mount -t devtmpfs devtmpfs /dev
mkdir /dev/pts
mount -t devpts devpts /dev/pts
ln -s /proc/self/fd /dev/fd
chmod 755 /
chmod 1777 /tmp

# A module that this kernel has built in is not there to load.
modprobe -qa virtio_pci virtio_net virtio_blk virtio_rng crc32c_generic ext4 cpufreq_dt \
    cpufreq_ondemand cpufreq_powersave cpufreq_userspace cpufreq_conservative || true

ip link set lo up
for n in 0 1; do
    ip address add "10.0.$n.15/24" dev "eth$n"
    ip link set "eth$n" up
done

# Usage: attach DEVICE [FOLDER]. NVMe and SD disks appear a moment after their drivers load.
attach() {
    until [ -b "$1" ]; do sleep 0.1; done
    [ -n "${2:-}" ] || return 0
    mkdir -p "$2"
    mount -t ext4 "$1" "$2"
    chmod 1777 "$2"
}

# shellcheck disable=SC1091
. /etc/setup

printf '%s\n' root:x:0:0::/root:/bin/sh user:x:1000:1000::/home/user:/bin/sh >/etc/passwd
printf '%s\n' root:x:0: user:x:1000: >/etc/group
for home in /root /home/user; do
    mkdir -m 700 "$home/.ssh"
    cp /etc/key.pub "$home/.ssh/authorized_keys"
done
chown -R user:user /home/user
dropbear -R -s

echo "The guest is ready."
set +e
# Waiting reaps orphans too.
while :; do sleep 3600; done
