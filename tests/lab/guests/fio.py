"""The fio that fiolab pushes to a guest."""

from fiolab.deploy.build import build_here
from fiolab.deploy.cache import fio_path
from tests.lab.guests.phone import COMPILERS
from tests.needs import need_program


def static_fio(arch):
    """The binary in the user's cache, built first if it is not there."""
    if not fio_path(arch).exists():
        need_program(COMPILERS[arch])
        build_here(arch, None)
    return fio_path(arch)
