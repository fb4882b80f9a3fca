"""Which fio options a job may use. Anything unlisted is refused, so a new way out stays shut."""

import re
from functools import lru_cache

from fiolab.errors import suggest
from fiolab.model.workload import ALIASES, SYNCHRONOUS_ENGINES

ENGINES = SYNCHRONOUS_ENGINES | {"libaio", "io_uring", "posixaio", "falloc", "cpuio"}

_ALLOWED = frozenset(
    """
    allow_file_create atomic block_error_percentiles blockalign bs bs_is_seq_rand bs_unaligned
    bsrange bssplit buffer_compress_chunk buffer_compress_percentage buffer_pattern buffered
    bwavgtime clat_percentiles clocksource cmdprio cmdprio_bssplit cmdprio_class cmdprio_hint
    cmdprio_percentage continue_on_error cpuchunks cpuload cpumask cpumode cpus_allowed
    cpus_allowed_policy create_fsync create_on_open create_serialize dedupe_global dedupe_mode
    dedupe_percentage dedupe_working_set_percentage description direct disable_bw
    disable_bw_measurement disable_clat disable_lat disable_slat disk_util do_verify end_fsync
    error_dump exit_on_io_done exit_what exitall exitall_on_error fadvise_hint fallocate fdatasync
    file_service_type filename filename_format filesize fixedbufs flow flow_id flow_sleep
    force_async fsync fsync_on_close group_reporting gtod_cpu gtod_reduce hipri hipri_percentage
    ignore_error invalidate io_size io_submit_mode iodepth iodepth_batch iodepth_batch_complete
    iodepth_batch_complete_max iodepth_batch_complete_min iodepth_batch_submit iodepth_low ioengine
    iomem iomem_align iopsavgtime kb_base lat_percentiles latency_percentile latency_run
    latency_target latency_window lockfile log_avg_msec loops max_latency mem_align name new_group
    nice nonvectored norandommap nowait nrfiles numa_cpu_nodes numa_mem_policy number_ios numjobs
    offset offset_align offset_increment openfiles overwrite percentage_random percentile_list
    pre_read prio prioclass priohint ramp_time random_distribution random_generator randrepeat
    allrandrepeat randseed rate rate_cycle rate_ignore_thinktime rate_iops rate_iops_min rate_min
    rate_process refill_buffers registerfiles runtime rw rw_sequencer rwmixread rwmixwrite
    scramble_buffers serialize_overlap significant_figures size slat_percentiles softrandommap
    sqthread_poll sqthread_poll_cpu ss ss_dur ss_interval ss_ramp startdelay stats steadystate
    steadystate_check_interval steadystate_duration steadystate_ramp_time stonewall sync
    sync_file_range thinkcycles thinktime thinktime_blocks thinktime_blocks_type thinktime_iotime
    thinktime_spin thread time_based trim_backlog trim_backlog_batch trim_percentage
    trim_verify_zero uncached unified_rw_reporting unit_base unlink unlink_each_loop
    userspace_reap verify verify_async verify_backlog verify_backlog_batch verify_fatal
    verify_header_seed verify_interval verify_offset verify_only verify_pattern verify_state_save
    verify_write_sequence wait_for write_barrier write_hint zero_buffers
    """.split()  # noqa: SIM905
)
_REFUSED = {
    "names a path of its own. Remove the line, and choose the place with --target": (
        "directory opendir read_iolog write_iolog merge_blktrace_file replay_redirect donorname"
    ),
    "runs a command. Remove the line": "exec_prerun exec_postrun program arguments",
    "writes a file of its own. Remove the line; fiolab logs bandwidth and latency itself": (
        "write_bw_log write_lat_log write_iops_log write_hist_log verify_dump"
    ),
    "changes the host for good. Remove the line, and use --set scheduler=NAME": "ioscheduler",
    "has no bound on the space it takes. Remove the line, and give a size": (
        "fill_device fill_fs file_append"
    ),
}
_PATTERNS = (
    *("read", "write", "trim", "randread", "randwrite", "randtrim"),
    *("rw", "readwrite", "randrw", "trimwrite", "randtrimwrite"),
)
# Their values are text, or may hold fractions.
_FREE_FORM = frozenset(
    """
    buffer_pattern description filename filename_format latency_percentile name percentile_list
    random_distribution file_service_type ss steadystate verify_pattern wait_for
    """.split()  # noqa: SIM905
)
_ONE_NUMBER = frozenset(
    """
    direct buffered fdatasync fsync io_size iodepth loops nrfiles number_ios numjobs offset
    ramp_time runtime rwmixread rwmixwrite size thinktime
    """.split()  # noqa: SIM905
)
_FILE_NAME = re.compile(r"\w[\w .,+=@-]*")
_NAME_FIELDS = re.compile(r"\$(jobname|jobnum|filenum)")


def is_plain_name(name: str) -> bool:
    """Whether it can only mean a file in the working directory."""
    return bool(_FILE_NAME.fullmatch(name)) and len(name.encode()) <= 120


# The points of a sweep share most of their lines.
@lru_cache(maxsize=1024)
def objection(name: str, value: str) -> str | None:
    """Why the option may not stand in a job, and what to do; None if it may."""
    name = ALIASES.get(name, name)
    for reason, names in _REFUSED.items():
        if name in names.split():
            return reason
    if name not in _ALLOWED:
        return f"is not an option that fiolab passes to fio. {suggest(name, _ALLOWED)}".rstrip(".")
    if name in ("filename", "filename_format", "name"):
        plain = _NAME_FIELDS.sub("x", value) if name == "filename_format" else value
        if not all(map(is_plain_name, plain.split(":") if name == "filename" else [plain])):
            return (
                "names a path of its own. Remove the line or use a plain file name, "
                "and choose the place with --target"
            )
    elif "$" in value:
        # fio expands the environment, and hands arithmetic to a shell.
        return "is worked out on the host, where fiolab cannot check it. Write the value itself"
    if name == "ioengine" and value not in ENGINES:
        return f"is not an engine for files on the target. {suggest(value, ENGINES)}".rstrip(".")
    if name == "iomem" and ":" in value:
        return "names a path of its own. Remove the path"
    if name.endswith("_pattern") and "'" in value:
        return "reads a file from elsewhere. Write the pattern in hex or in double quotes"
    return None if name in _FREE_FORM else _misspelling(name, value)


def _misspelling(name: str, value: str) -> str | None:
    """fio stops reading a number where it is puzzled, and says nothing: `64 KB` is 64 bytes."""
    if name == "rw" and (pattern := value.partition(":")[0]) not in _PATTERNS:
        return f"is not an I/O pattern. {suggest(pattern, _PATTERNS)}".rstrip(".")
    if value.lower() in ("true", "false", "yes", "no", "on", "off"):
        return "is not how fio spells a switch. Write 1 or 0"
    if name in _ONE_NUMBER and not value:
        return "has no value. Give it one"
    if re.search(r"[1-9]\d{20}|0x0*[1-9a-f][0-9a-f]{16}", value, re.I) and "mask" not in name:
        return "holds a number that is too large for fio. Write a smaller one"
    if re.search(r"\d\s+\w", value):
        return "would be read by fio only as far as the space. Remove the space"
    if re.search(r"\.\d*[1-9]|\.\d+[a-zA-Z]", value):
        return "would be read by fio only as far as the point. Use a smaller unit, like 1500ms"
    if ("," in value and name in _ONE_NUMBER) or re.search(r"\d,0\d\d", value):
        return "would be read by fio only as far as the comma. Write one number, without commas"
    return None
