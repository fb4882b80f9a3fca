- name: Check the inventory and open the run folder
  fiolab:
    step: open
  run_once: true
  register: _fiolab_opened

# Every host is started before any is waited for.
- name: Plan, and start the runner
  fiolab:
    step: start
  tags: start

- name: Follow the hosts
  ansible.builtin.import_tasks: follow.yml
  tags: follow
