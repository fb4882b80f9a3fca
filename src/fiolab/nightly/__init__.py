"""What an unattended night needs around a run. `pipeline` puts the parts in order."""
