# One round over the hosts that are still at work. `until` would hold a fork for each.
- name: Collect finished samples
  fiolab:
    step: follow
  register: _fiolab_round

- name: Leave the hosts that have ended
  ansible.builtin.meta: end_host
  when: _fiolab_round.over
