# The inventory that fiolab uses when given none: this machine.
all:
  hosts:
    localhost:
      ansible_connection: local
