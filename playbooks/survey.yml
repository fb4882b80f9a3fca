- name: Gather the facts of each host and target
  hosts: all
  gather_facts: false
  strategy: linear
  tasks:
    - name: Check the inventory
      fiolab:
        step: check
      run_once: true

    - name: Gather facts
      fiolab:
        step: survey
