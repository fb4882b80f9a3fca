"""What an unattended night needs around a run. `cli.night` puts the parts in order."""
