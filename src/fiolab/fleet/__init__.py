"""Which hosts there are and how they are reached: inventories, Ansible and adb."""
