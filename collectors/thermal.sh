# Temperatures, and the signs that a host is slowing itself for heat.

thermal_facts() {
    local folder
    for folder in "$CLASS"/thermal/thermal_zone*; do
        if [ -e "$folder" ]; then sensor zone "$folder" type temp; fi
    done
    for folder in "$CLASS"/thermal/cooling_device*; do
        if [ -e "$folder" ]; then sensor cooling "$folder" type cur_state; fi
    done
    # Not drivetemp: asking a disk its temperature can spin it up.
    for folder in "$CLASS"/hwmon/*; do
        first_line "$folder/name" || continue
        case $line in
        nvme) sensor chip "$folder" name temp1_input ;;
        k10temp) sensor chip "$folder" name temp1_input temp2_input temp2_label ;;
        rpi_volt) sensor alarm "$folder" in0_lcrit_alarm ;;
        esac
    done
    sensor x86 "$CPUS/cpu0/thermal_throttle" package_throttle_count core_throttle_count
    # Not the firmware's get_throttled file, whose first reading logs a kernel warning.
    if have vcgencmd && line=$(vcgencmd get_throttled 2>/dev/null); then
        say "[sensor vcgencmd firmware]"
        say "$line"
    fi
}
