# ansible-playbook -i INVENTORY run.yml -e fiolab_what=demo -e fiolab_out=RUN
- name: Measure
  hosts: all
  gather_facts: false
  strategy: linear
  roles:
    - fiolab

- name: Report
  hosts: all
  gather_facts: false
  strategy: linear
  tags: report
  tasks:
    - name: Write the report
      fiolab:
        step: report
      run_once: true
