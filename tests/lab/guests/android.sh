# shellcheck shell=dash
# Part of a phone's /etc/setup: makes /android look like Android to what adbd starts.
mount -o bind /android /android
cd /android || exit
mkdir -p proc sys dev data etc
printf '%s\n' root:x:0:0::/:/bin/sh shell:x:2000:2000::/:/bin/sh >etc/passwd
printf '%s\n' root:x:0: shell:x:2000: >etc/group
for folder in proc sys dev dev/pts data; do mount -o bind "/$folder" "$folder"; done
ln -s system/bin bin
ln -s mksh system/bin/sh
for tool in $(chroot . /system/bin/toybox); do
    [ "$tool" = su ] || [ -e "system/bin/$tool" ] || ln -s toybox "system/bin/$tool"
done
cd /
