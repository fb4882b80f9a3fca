"""The agent for Linux and Android, which needs only `sh` and fio on the host."""
