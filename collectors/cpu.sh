# The CPU's clusters and governors; time by core, and time at each frequency.

cpu_facts() {
    local cpu
    for cpu in "$CPUS"/cpu[0-9]*; do
        [ -d "$cpu" ] || continue
        say "[cpu ${cpu##*/cpu}]"
        emit capacity "$cpu/cpu_capacity"
        emit max_khz "$cpu/cpufreq/cpuinfo_max_freq"
        emit related "$cpu/cpufreq/related_cpus"
        emit governors "$cpu/cpufreq/scaling_available_governors"
        emit driver "$cpu/cpufreq/scaling_driver"
        emit governor "$cpu/cpufreq/scaling_governor" || continue
        if [ -w "$cpu/cpufreq/scaling_governor" ]; then say "tunable=1"; fi
    done
}

cpu_read() {
    local name rest
    [ "$1" != tick ] || return 0
    while read -r name rest; do
        case $name in cpu*) say "$name=$rest" ;; *) break ;; esac
    done 2>/dev/null </proc/stat
    for name in $policies; do
        emit_lines "khz.$name" "$CPUS/cpu$name/cpufreq/stats/time_in_state" '*'
    done
}
