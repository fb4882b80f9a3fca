# A disk's own account of its health. It takes root, and smartctl or nvme-cli.

health_facts() {
    local node="/dev/$1" report
    [ -r "$node" ] || return 0
    case $1 in sd* | nvme*) ;; *) return 0 ;; esac
    if have smartctl; then
        # Its exit code is a set of warnings, so the output decides. A sleeping disk is let lie.
        report=$(smartctl --json=c -n standby -H -A "$node" 2>/dev/null)
        say "smartctl=$report"
    elif have nvme; then
        nvme smart-log -o json "$node" 2>/dev/null | while read -r report; do say "nvme=$report"; done
    fi
}
