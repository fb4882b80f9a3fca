# fiolab nightly nightly.yml        docs/nightly.md explains each key.
# Paths start from this file's folder. As it stands, this measures /var/tmp on this machine.

run: [sweep]                # experiments, suites, profiles, or files of your own
results: results
time_budget: 4h

# inventory: hosts.yml
# ansible_options: [--become]
# keep_nights: 365
# before: ansible-playbook -i hosts.yml boot-new-kernel.yml

# Runs after every night, with the summary as its input. This one is quiet when all passed.
# notify: |
#   [ "$FIOLAB_EXIT_CODE" = 0 ] || mail -s "fiolab: $FIOLAB_HEADLINE" storage@example.com
