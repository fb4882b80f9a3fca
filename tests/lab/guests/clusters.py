"""Adds two clusters with their frequency tables to QEMU's device tree, for a real cpufreq."""

from tests.lab.guests.debian import run

# CPUs, frequencies in MHz, and work done for each MHz.
CLUSTERS = [((0, 1), (400, 800, 1200), 512), ((2, 3), (600, 1200, 1800), 1024)]


def write_device_tree(machine, path):
    """`machine` is the start of QEMU's command line."""
    run(*machine, "-machine", f"dumpdtb={path.name}", cwd=path.parent)
    source = run("dtc", "-q", "-I", "dtb", "-O", "dts", path).decode()
    for index, (cpus, frequencies, capacity) in enumerate(CLUSTERS):
        points = "".join(
            f"opp-{mhz} {{ opp-hz = /bits/ 64 <{mhz}000000>; clock-latency-ns = <100000>; }};"
            for mhz in frequencies
        )
        source += f"""/ {{
            clock{index}: clock{index} {{
                compatible = "fixed-clock"; #clock-cells = <0>;
                clock-frequency = <{frequencies[-1]}000000>;
            }};
            table{index}: table{index} {{
                compatible = "operating-points-v2"; opp-shared; {points}
            }};
        }};"""
        for cpu in cpus:
            source += f"""&{{/cpus/cpu@{cpu}}} {{
                clocks = <&clock{index}>; operating-points-v2 = <&table{index}>;
                capacity-dmips-mhz = <{capacity}>;
            }};"""
    run("dtc", "-q", "-I", "dts", "-O", "dtb", "-o", path, input=source.encode())
