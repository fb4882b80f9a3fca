"""This machine as a run's only host, with a fio that keeps a list of the jobs it was given."""

import re

from tests.needs import need_program


class Machine:
    def __init__(self, folder, before_measuring=":"):
        self.state, self.target, self.fio = (folder / name for name in ("state", "target", "fio"))
        self.target.mkdir()
        self.fio.write_text(f"""#!/bin/sh
for job; do :; done
case $job in
*/job.fio) echo "$job" >>"$0.jobs"; {before_measuring} ;;
*/job.[0-9]*) echo preparation >>"$0.jobs" ;;
esac
exec {need_program("fio")} "$@"
""")
        self.fio.chmod(0o755)
        own = {"state_dir": self.state, "fio": self.fio}
        self.variables = [f"--extra-vars=fiolab_{name}={value}" for name, value in own.items()]
        self.options = [*self.variables, "--target", self.target, "--out", "run"]

    def jobs(self):
        """In order: "preparation", or a sample's id."""
        listed = self.fio.with_suffix(".jobs")
        return re.findall(r"preparation|\d{5}-\d+", listed.read_text()) if listed.exists() else []

    def is_tidy(self):
        return not self.state.exists() and not any(self.target.iterdir())
