"""Debian's packages for another architecture, through an apt state of our own."""

import platform
import subprocess

# The release whose backports have adbd.
SUITE = "bookworm"
KEYRING = "/usr/share/keyrings/debian-archive-keyring.gpg"


def run(*command, **options):
    """The command's output; a failure shows what it said."""
    done = subprocess.run(list(map(str, command)), capture_output=True, check=False, **options)
    if done.returncode:
        raise RuntimeError(f"{command} failed:\n{(done.stdout + done.stderr).decode()[-3000:]}")
    return done.stdout


def _mirror():
    codename = platform.freedesktop_os_release().get("VERSION_CODENAME")
    query = ["indextargets", "--no-release-info", "--format", "$(REPO_URI)"]
    found = run("apt-get", *query, f"Release: {codename}", "Component: main").decode().split()
    if not found:
        raise RuntimeError(f"The lab is built from Debian: apt has no source for '{codename}'.")
    return next((uri for uri in found if uri.rstrip("/").endswith("/debian")), found[0])


class Archive:
    def __init__(self, folder, arch):
        self.folder = folder
        for name in ("lists/partial", "archives/partial", "none"):
            (folder / name).mkdir(parents=True)
        (folder / "status").touch()
        source = f"deb [signed-by={KEYRING} target=Packages] {_mirror()}"
        (folder / "sources.list").write_text(
            f"{source} {SUITE} main\n{source} {SUITE}-backports main\n"
        )
        (folder / "apt.conf").write_text(f"""
            Dir::State "{folder}"; Dir::State::status "{folder}/status"; Dir::Cache "{folder}";
            Dir::Etc::sourcelist "{folder}/sources.list"; Dir::Etc::sourceparts "{folder}/none";
            Dir::Etc::preferencesparts "{folder}/none";
            APT::Architecture "{arch}"; APT::Install-Recommends "false";
            #clear APT::Architectures;
            APT::Architectures {{ "{arch}"; }};
            #clear APT::Update;
            #clear DPkg;
        """)
        self._apt("apt-get", "update", "--error-on=any")

    def _apt(self, program, *arguments):
        return run(program, "-c", self.folder / "apt.conf", *arguments, cwd=self.folder).decode()

    def unpack(self, packages, tree, backports=False):
        """Unpacks the packages and all that they depend on."""
        release = ["-t", f"{SUITE}-backports"] if backports else []
        self._apt("apt-get", "install", "--download-only", "--yes", *release, *packages)
        for package in (self.folder / "archives").glob("*.deb"):
            run("dpkg-deb", "-x", package, tree)
            package.unlink()

    def unpack_kernel(self, metapackage, tree):
        name = self._apt("apt-cache", "depends", metapackage).split("Depends:")[1].split()[0]
        self._apt("apt-get", "download", name)
        run("dpkg-deb", "-x", next(self.folder.glob(f"{name}_*.deb")), tree)
