# A disk's own account of its health. It takes root, and smartctl or nvme-cli.

# health_facts DISK: asks once for each of the target's $smartctl_devices, if it has any.
health_facts() {
    local type
    if [ -z "${smartctl_devices:-}" ]; then
        case $1 in sd* | nvme*) ;; *) return 0 ;; esac
    fi
    if [ ! -r "/dev/$1" ]; then
        if [ -e "/dev/$1" ]; then say "health_denied=$1"; fi
        return 0
    fi
    for type in ${smartctl_devices:-auto}; do health_report "/dev/$1" "$type"; done
}

health_report() {
    local report
    # Its exit code is a set of warnings, so the output decides. A sleeping disk is not woken.
    # A SAS disk's uncorrected errors are in its error log, and a SATA link's speed in -i.
    report=$(smartctl --json=c -d "$2" -n standby -i -H -A -l ssd -l error "$1")
    # Before 7.0, smartctl has no JSON.
    case $report in '{'*) say "smartctl=$report" && return 0 ;; esac
    case ${1##*/} in nvme*) report=$(nvme smart-log -o json "$1") ;; esac
    case $report in
    '{'*) say "$report" | while read -r report; do say "nvme=$report"; done ;;
    *) say "health_no_tool=${1##*/}" ;;
    esac
} 2>/dev/null
