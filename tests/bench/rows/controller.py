"""The controller's CPU time for each further ssh host, against bare parallel ssh."""

import shlex

from tests.bench.bare import read_iops
from tests.bench.cost import alternate, cost, cpu
from tests.bench.replay import Replay
from tests.bench.table import Line

# A connection for each host, and over it a command for each point, as Ansible's options have it.
_BARE = """for host; do
    for depth in $(seq {points}); do
        echo iodepth=$depth | {ssh} "$host" "cd /run/$host && cat >job && "{fio} >$host-$depth.json
    done &
done
wait"""


def measure(bench):
    count, points, replay = bench.size(50, 3), bench.size(20, 2), Replay(bench)

    def bare():
        folder = bench.folder()
        with replay.serving(count) as hosts:
            login = hosts["host1"]
            ssh = [
                *("ssh", "-C", *shlex.split(login["ansible_ssh_common_args"])),
                *("-oControlMaster=auto", "-oControlPersist=60s", "-oControlPath=%n"),
                *("-p", login["ansible_port"], "-l", login["ansible_user"]),
                *("-i", login["ansible_ssh_private_key_file"]),
            ]
            fio = shlex.quote(shlex.join([str(replay.fio), "--output-format=json+", "job"]))
            script = _BARE.format(points=points, ssh=shlex.join(map(str, ssh)), fio=fio)
            spent = cost("sh", "-c", script, "sh", *hosts, cwd=folder)
        read_iops(folder, count * points)
        return spent

    fixed, fleet, ssh = map(
        cpu,
        alternate(
            bench.size(3, 1),
            lambda: replay.run(1, 1, forks=count),
            lambda: replay.run(count, points, forks=count),
            bare,
        ),
    )
    ours, baseline = (fleet - fixed) / (count - 1), ssh / count
    yield Line(
        f"Controller CPU for each further host, of {count} with {points} points",
        f"{ours:.3f} s ({ours / baseline:.1f}x)",
        f"parallel ssh: {baseline:.3f} s",
        "at most 2.5x",
        ours <= 2.5 * baseline,
    )
