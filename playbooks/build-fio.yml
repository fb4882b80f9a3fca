---
# Builds a static fio on one host and keeps it in the controller's cache.
#
#   ansible-playbook build-fio.yml -i INVENTORY --limit HOST -e fiolab_arch=arm64
#
# fiolab_source names a folder of fio's source on the controller.
- name: Build a static fio
  hosts: all
  gather_facts: false
  tasks:
    - name: Build it and fetch it
      fiolab_build:
        arch: "{{ fiolab_arch }}"
        source: "{{ fiolab_source | default('') }}"
