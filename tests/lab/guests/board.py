"""An ARM board with dropbear and busybox: no Python, no fio, no sftp."""

from tests.lab.guests.guest import SSH_OPTIONS, Guest


class Board(Guest):
    """Logs in as root; set `ansible_user` to `user` for an account without privileges."""

    @property
    def inventory_vars(self):
        return {
            "ansible_host": "127.0.0.1",
            "ansible_port": self.port,
            "ansible_user": "root",
            "ansible_ssh_private_key_file": str(self.key),
            "ansible_ssh_common_args": SSH_OPTIONS,
        }
