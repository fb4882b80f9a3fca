- name: Remove all that fiolab left on each host, and restore its settings
  hosts: all
  gather_facts: false
  strategy: linear
  tasks:
    - name: Check the inventory
      fiolab:
        step: check
      run_once: true

    - name: Clean
      fiolab:
        step: clean
