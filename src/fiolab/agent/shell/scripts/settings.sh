# Changes settings, and puts them back. Originals reach the disk before any change.

# current FILE: sets $line to the setting's value; of `a [b] c`, that is b.
current() {
    first_line "$1" || return 1
    case $line in *\[*\]*) line=${line#*\[} line=${line%%\]*} ;; esac
}

# save FILE...: the first value saved is the original. They are restored in this order.
save() {
    local file saved value
    if [ ! -e "$state/settings" ]; then
        say_boot >"$state/settings"
    fi
    for file; do
        while read -r saved value; do
            if [ "$saved" = "$file" ]; then continue 2; fi
        done <"$state/settings"
        if [ -f "$file" ] && [ -w "$file" ] && current "$file"; then
            say "$file $line" >>"$state/settings" || return 1
        fi
    done
}

# change VALUE FILE: succeeds only if the value reads back.
change() {
    if current "$2" && [ "$line" = "$1" ]; then return 0; fi
    { say "$1" >"$2"; } 2>/dev/null
    current "$2" && [ "$line" = "$1" ]
}

# The file is kept if any setting would not go back, so that `clean` can try again.
restore_settings() {
    local file value failed=''
    [ -e "$state/settings" ] || return 0
    {
        read -r value
        # A reboot has reset them already, perhaps to newer values than ours.
        if [ "$value" = "$(say_boot)" ]; then
            while read -r file value; do
                if [ -e "$file" ] && ! change "$value" "$file"; then
                    say "unrestored=$file was $value"
                    failed=1
                fi
            done
        fi
    } <"$state/settings"
    [ -n "$failed" ] || rm -f "$state/settings"
}

# Fails if restoring hangs: a queue's settings change only once its device has finished its requests.
restore_in_time() {
    [ -e "$state/settings" ] || return 0
    within 30 restore_settings
    if [ $? = 124 ]; then
        say "unrestored=a device or filesystem does not answer. Run \`fiolab clean\` once it does"
        return 1
    fi
    # Again, to hear of those that would not go back.
    restore_settings
    return 0
}
