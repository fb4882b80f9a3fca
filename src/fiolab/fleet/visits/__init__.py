"""The work of each visit that Ansible pays a host."""
