# How a disk is attached. Each link is one line, whose fields are separated by bars.

DEBUGFS=/sys/kernel/debug

# link_facts FOLDER: takes the disk's folder in sysfs, and looks at all that lies above it.
link_facts() {
    local above="$1" place driver='' usb='' numa=''
    # An NVMe drive with several ports is listed under its subsystem, and not under its slot.
    case ${1##*/} in nvme*)
        for place in "$1/device/device" "$1"/device/nvme[0-9]*/device; do
            [ -e "$place/current_link_speed" ] || continue
            emit_fields pcie "$place" current_link_speed current_link_width max_link_speed max_link_width
            emit numa_node "$place/numa_node" && numa=1
            break
        done
        ;;
    esac
    while [ "$above" != "${above%/*}" ]; do
        above=${above%/*}
        if [ -e "$above/bInterfaceNumber" ]; then driver=$(readlink "$above/driver"); fi
        # The first is the disk's own, and any further one a hub.
        if [ -z "$usb" ] && [ -e "$above/idVendor" ] && first_line "$above/speed"; then
            usb=1
            say "usb=$line|${driver##*/}"
        fi
        case ${above##*/} in
        ata[0-9]*) emit sata "$above"/link*/ata_link/*/sata_spd ;;
        mmc[0-9] | mmc[0-9][0-9]) card_mode "$DEBUGFS/${above##*/}/ios" ;;
        esac
        if [ -e "$above/power_info/gear" ]; then emit_fields ufs "$above/power_info" gear lane; fi
        if [ -z "$numa" ] && emit numa_node "$above/numa_node"; then numa=1; fi
    done
    return 0
}

# emit_fields KEY FOLDER FILE...
emit_fields() {
    local key="$1" folder="$2" name fields=''
    shift 2
    for name; do
        first_line "$folder/$name"
        fields="$fields|$line"
    done
    say "$key=${fields#?}"
}

# card_mode FILE: only root can read it.
card_mode() {
    local fields=''
    [ -r "$1" ] || return 0
    while IFS= read -r line; do
        case $line in 'power mode'* | 'bus width'* | 'timing spec'*)
            line=${line#*\(}
            fields="$fields|${line%\)}"
            ;;
        esac
    done 2>/dev/null <"$1"
    say "card=${fields#?}"
}
