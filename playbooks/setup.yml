- name: Install fio with each host's package manager
  hosts: all
  gather_facts: false
  strategy: linear
  tasks:
    - name: Check the inventory
      fiolab:
        step: check
      run_once: true

    - name: Install fio
      fiolab:
        step: setup
