"""Building from a git clone and from the tarball."""

import tarfile
from pathlib import Path

from installed import (VERSION, check_only_the_store_is_left, let_admins_in, record_a_job, shell,
                       store_access)

GENERATED = {"Makefile.in", "aclocal.m4", "config.h.in", "configure", "jobeff.spec"}
LOGROTATE = Path("/etc/logrotate.d/jobeff")


def install_use_and_uninstall(directory: Path, command: str) -> None:
    shell(directory, command)
    record_a_job()

    access = let_admins_in()
    LOGROTATE.write_text("# The site's own.\n")
    shell(directory, "sudo make install")
    assert store_access() == access
    assert LOGROTATE.read_text() == "# The site's own.\n"

    shell(directory, "sudo make uninstall")
    check_only_the_store_is_left()
    assert not Path("/usr/local/lib/systemd/system/slurmctld.service.d").exists()


def test_a_clone_records_a_job(clone: Path, readme_command: str) -> None:
    install_use_and_uninstall(clone, readme_command)
    assert shell(clone, "git status --porcelain") == ""


def test_the_tarball_has_the_checkout_and_no_litter(clone: Path, tarball: Path) -> None:
    with tarfile.open(tarball) as archive:
        members = {member.name.partition("/")[2]: member for member in archive if member.isfile()}
    tracked = set(shell(clone, "git ls-files -z").split("\0")[:-1])
    assert {name for name in members if not name.startswith("build-aux/")} == tracked | GENERATED
    for name in tracked:
        assert members[name].mode & 0o100 == (clone / name).stat().st_mode & 0o100, name


def test_the_tarball_records_a_job(tarball: Path, readme_command: str) -> None:
    home = Path("/home/alice")
    shell(home, f"tar xf {tarball}")
    install_use_and_uninstall(home / f"jobeff-{VERSION}", readme_command)


def test_distcheck(tarball: Path) -> None:
    assert "archives ready for distribution" in shell(tarball.parent, "make distcheck")
