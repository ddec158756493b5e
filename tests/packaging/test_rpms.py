"""The spec, as far as Debian's rpm can show: no dependency is resolved."""

import re
from collections.abc import Iterator
from pathlib import Path

import pytest

from cluster import slurm_version
from installed import (CONTENTS, VERSION, check_only_the_store_is_left, let_admins_in,
                       record_a_job, shell, short_names, store_access)
from processes import run

Rpms = dict[str, Path]


@pytest.fixture(scope="module")
def rpms(tarball: Path) -> Rpms:
    # EL9 links with -z now, which the spec has to undo.
    shell(tarball.parent, f"LDFLAGS=-Wl,-z,now rpmbuild -tb --nodeps {tarball}")
    return {run("rpm", "-qp", "--queryformat=%{NAME}", path).stdout: path
            for path in Path("/home/alice/rpmbuild/RPMS").glob("*/*.rpm")}


def erase() -> None:
    run("rpm", "--erase", "--nodeps", *CONTENTS, check=False)


@pytest.fixture(autouse=True)
def erase_afterwards() -> Iterator[None]:
    yield
    erase()


@pytest.mark.parametrize("package", CONTENTS)
def test_a_package_is_tied_to_this_slurm(rpms: Rpms, package: str) -> None:
    version = run("rpm", "-qp", "--queryformat=%{VERSION}-%{RELEASE}", rpms[package]).stdout
    assert version == f"{VERSION}-1.slurm{slurm_version()}"
    requires = run("rpm", "-qp", "--requires", rpms[package]).stdout
    assert f"slurm = {slurm_version()}" in requires.splitlines()
    assert "libpq" not in requires


def test_the_packages_record_a_job_and_leave_the_store(rpms: Rpms) -> None:
    install = ("rpm", "--install", "--nodeps", "--replacepkgs", *(rpms[name] for name in CONTENTS))
    run(*install)
    files = {name: run("rpm", "-ql", name).stdout.splitlines() for name in CONTENTS}
    assert {name: short_names(paths) for name, paths in files.items()} == CONTENTS
    assert any(re.search(r"/doc/jobeff[^/]*/docs/nodes\.md$", path) for path in files["jobeff"])

    (plugin,) = (Path(path) for path in files["jobeff-node"] if path.endswith(".so"))
    (debians,) = Path("/usr/lib").glob("*/slurm-wlm")
    record_a_job([f"PluginDir={debians}:{plugin.parent}"])
    access = let_admins_in()
    run(*install)
    assert store_access() == access
    erase()
    check_only_the_store_is_left()
