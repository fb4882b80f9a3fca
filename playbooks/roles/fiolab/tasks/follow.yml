# Each include nests deeper, and Ansible bears about a hundred. So each holds eight rounds.
- {name: Round 1, ansible.builtin.import_tasks: round.yml}
- {name: Round 2, ansible.builtin.import_tasks: round.yml}
- {name: Round 3, ansible.builtin.import_tasks: round.yml}
- {name: Round 4, ansible.builtin.import_tasks: round.yml}
- {name: Round 5, ansible.builtin.import_tasks: round.yml}
- {name: Round 6, ansible.builtin.import_tasks: round.yml}
- {name: Round 7, ansible.builtin.import_tasks: round.yml}
- {name: Round 8, ansible.builtin.import_tasks: round.yml}

- name: Go round again
  ansible.builtin.include_tasks: follow.yml
