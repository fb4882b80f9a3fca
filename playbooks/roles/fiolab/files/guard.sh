# Whether a block device may be written to. Asked with the facts, and again before each write.

# device_uses NODE [thorough]: a `use=` line for everything that uses it or a partition of it.
device_uses() {
    local part name number below source
    block_folder "$1"
    part=$(cd -P "$folder" 2>/dev/null && pwd -P) || {
        say "use=the kernel does not describe it, so its users cannot be known"
        return 0
    }
    # Whatever uses a whole disk uses its partitions too; a sibling's user does not.
    if [ -e "$part/partition" ]; then set -- "$1" "$2" "${part%/*}"; fi
    for part in "$part" "$part"/*/partition ${3:+"$3"}; do
        part=${part%/partition}
        first_line "$part/dev" || continue
        number=$line name=${part##*/}
        # Any process's mounts, when thorough: a container has its own.
        grep -hs "^[0-9]* [0-9]* $number " /proc/self/mountinfo ${2:+/proc/[0-9]*/mountinfo} |
            { read -r _ _ _ _ source _ && say "use=$name is mounted at $source"; }
        for below in /sys/fs/*/"$name" /sys/fs/btrfs/*/devices/"$name"; do
            source=${below#/sys/fs/}
            if [ -e "$below" ]; then say "use=$name holds a live ${source%%/*} filesystem"; fi
        done
        for below in "$part"/holders/*; do
            if [ -e "$below" ]; then say "use=$name is a member of ${below##*/} (LVM, RAID or dm-crypt)"; fi
        done
        while read -r source _; do
            if is_node "$source" "$number"; then say "use=$name is swap"; fi
        done 2>/dev/null </proc/swaps
        for below in /sys/block/*/loop/backing_file; do
            if first_line "$below" && is_node "$line" "$number"; then say "use=$name backs a loop device"; fi
        done
        if [ -n "$2" ]; then openers "$name" "$number"; fi
    done
    exclusive "$1"
    case $? in
    0 | 2) ;;
    *) say "use=something holds it open exclusively" ;;
    esac
}

# is_node PATH MAJOR:MINOR
is_node() { [ -b "$1" ] && block_folder "$1" && [ "${folder##*/}" = "$2" ]; }

# A virtual machine uses its disk without claiming it.
openers() {
    local process file
    for process in /proc/[0-9]*; do
        for file in "$process"/fd/*; do
            is_node "$file" "$2" || continue
            first_line "$process/comm"
            say "use=$1 is open in process ${process##*/} ($line)"
            break
        done
    done
}

# The kernel's own verdict, by an O_EXCL open, which sh cannot ask for. 2 if nothing here can.
exclusive() {
    if have perl; then
        perl -e 'use Fcntl; exit(sysopen(F, $ARGV[0], O_RDONLY | O_EXCL) || $! != 16 ? 0 : 1)' "$1"
    elif have python3; then
        python3 -c 'import os, sys; os.open(sys.argv[1], os.O_RDONLY | os.O_EXCL)' "$1"
    else
        return 2
    fi
} 2>/dev/null

# device_contents NODE: a `contents=` line for each filesystem or table found, by blkid's names.
device_contents() {
    local node="$1" found mark bytes
    found=$(blkid -p -o export "$node" 2>/dev/null | grep -E '^(PT)?TYPE=')
    for mark in $found; do say "contents=${mark#*=}"; done
    [ -z "$found" ] || return 0
    # Small hosts have no such blkid. Each word is a name, an offset and the bytes there.
    for mark in ext:1080:53ef xfs:0:58465342 btrfs:65600:5f42485266535f4d f2fs:1024:1020f5f2 \
        erofs:1024:e2e1f5e0 squashfs:0:68737173 swap:4086:53574150 crypto_LUKS:0:4c554b53babe \
        LVM2_member:536:4c564d32 linux_raid_member:4096:fc4e2ba9 linux_raid_member:0:fc4e2ba9 \
        zfs_member:16416:00000007766572 iso9660:32769:4344303031 ntfs:3:4e544653 \
        exfat:3:4558464154 vfat:82:4641543332 vfat:54:46415431 gpt:512:4546492050415254 \
        gpt:4096:4546492050415254 dos:510:55aa; do
        bytes=${mark##*:} found=${mark#*:}
        found=$(od -An -v -tx1 -j "${found%:*}" -N $((${#bytes} / 2)) "$node" 2>/dev/null) ||
            found=
        # shellcheck disable=SC2086
        set -- $found
        case $(IFS= && say "$*") in
        '') say "contents=unreadable" && return 0 ;;
        "$bytes") say "contents=${mark%%:*}" && return 0 ;;
        esac
    done
}

# guard_facts NUMBER PATH
guard_facts() {
    [ -b "$2" ] || return 0
    say "[guard $1]"
    device_uses "$2" thorough
    device_contents "$2"
    exclusive "$2"
    if [ $? != 2 ]; then say "exclusive_checked=1"; fi
    device_identity "$2" | while IFS= read -r line; do say "identity=$line"; done
}

# All that would differ if the path came to mean another device.
device_identity() {
    block_folder "$1"
    emit diskseq "$folder/diskseq"
    (
        # shellcheck disable=SC2317
        health_facts() { :; }
        device_facts "$folder"
    ) | grep -E '^(device|sectors|serial|wwid|backing_file)='
}

# device NUMBER PATH COUNTERS IDENTITY [erase CONTENTS...]: begins a lane on a block device.
device() {
    local found
    target "$1" "$run" "$3" ''
    node=$2 expected=$4 fio_flag=--readonly
    shift 4
    [ "$1" = erase ] || return 0
    fio_flag=
    guard thorough
    for found in $(device_contents "$node"); do
        case " $* " in
        *" ${found#*=} "*) ;;
        *) abandon "$node now holds ${found#*=}, which no consent covers. Nothing was written." ;;
        esac
    done
}

# Ends the lane unless the device is the same, and, if it may be written to, unused.
guard() {
    local uses tries=3
    [ "$(device_identity "$node")" = "$expected" ] ||
        abandon "$node is no longer the device that was planned for. Check it, and start a new run."
    [ -z "$fio_flag" ] || return 0
    # udev opens a device for a moment after each write.
    while uses=$(device_uses "$node" "$1") && [ -n "$uses" ]; do
        [ "$((tries -= 1))" -gt 0 ] ||
            abandon "$node came into use ($(say "${uses#use=}" | head -n 1)), so writing stopped."
        sleep 1
    done
}
