"""All that fiolab does on a host, behind one interface: `interface.HostAgent`."""
