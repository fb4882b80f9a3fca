# How often fio moved between cores, and which cores took the interrupts.

cores_read() {
    local thread
    if [ "$1" != tick ]; then
        emit_lines irq /proc/interrupts '*'
        return 0
    fi
    # The count goes with the thread, so it can only be polled. The main thread does no I/O.
    for thread in /proc/"$fio_pid"/task/*; do
        if [ "${thread##*/}" != "$fio_pid" ]; then
            emit_lines "thread.${thread##*/}" "$thread/sched" 'se.nr_migrations*'
        fi
    done
}
