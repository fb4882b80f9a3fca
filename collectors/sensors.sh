# Reads the sensors that the controller chose. Each is a word NAME=FILE.

sensors_read() {
    local item
    for item in $quick_sensors; do emit "${item%%=*}" "${item#*=}"; done
    # Some thermometers take milliseconds to answer, or interrupt the drive.
    [ "$1" != tick ] || return 0
    for item in $slow_sensors; do emit "${item%%=*}" "${item#*=}"; done
}

# too_warm MILLIDEGREES
too_warm() {
    local item
    for item in $slow_sensors; do
        case $item in temp_mc.*) ;; *) continue ;; esac
        if first_line "${item#*=}" && [ "$line" -gt "$1" ]; then return 0; fi
    done
    return 1
}
