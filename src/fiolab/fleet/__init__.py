"""Starts Ansible, and does the work of each visit that Ansible pays a host."""
