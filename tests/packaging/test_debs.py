"""The packages that build-debs made."""

from collections.abc import Iterator
from pathlib import Path

import pytest

from cluster import slurm_version
from installed import (CONTENTS, STORE, VERSION, check_only_the_store_is_left, let_admins_in,
                       record_a_job, short_names, store_access, traces)
from processes import run

SLURM = "slurm-wlm-basic-plugins"


def deb(package: str) -> Path:
    (path,) = Path("/build/debs").glob(f"{package}_*.deb")
    return path


def install(*packages: str) -> None:
    run("dpkg", "--install", *map(deb, packages))


def purge() -> None:
    run("dpkg", "--purge", *CONTENTS)


@pytest.fixture(autouse=True)
def purge_afterwards() -> Iterator[None]:
    yield
    purge()


@pytest.mark.parametrize("package", CONTENTS)
def test_the_version_is_configures_and_slurms(package: str) -> None:
    version = run("dpkg-deb", "--field", deb(package), "Version").stdout.strip()
    assert version == f"{VERSION}+slurm{slurm_version()}", "is debian/changelog behind?"


@pytest.mark.parametrize("package", CONTENTS)
def test_any_revision_of_this_slurm_will_do_and_no_other_release(package: str) -> None:
    depends = run("dpkg-deb", "--field", deb(package), "Depends").stdout.strip().split(", ")
    bounds = [entry.removeprefix(SLURM).strip(" ()").split() for entry in depends
              if entry.startswith(SLURM)]

    def will_do(version: str) -> bool:
        return all(run("dpkg", "--compare-versions", version, *bound, check=False).returncode == 0
                   for bound in bounds)

    series, _, patch = slurm_version().rpartition(".")
    assert will_do(f"{series}.{patch}-1") and will_do(f"{series}.{patch}-99+deb99u1")
    assert not will_do(f"{series}.{int(patch) + 1}-1") and not will_do(f"{series}-1")
    assert not any(entry.startswith("libpq") for entry in depends)


@pytest.mark.parametrize("packages", [["jobeff"], ["jobeff-node"], ["jobeff", "jobeff-controller"]],
                         ids=["login", "compute", "controller"])
def test_a_machine_gets_only_its_part(packages: list[str]) -> None:
    install(*packages)
    for package in packages:
        files = run("dpkg", "--listfiles", package).stdout.splitlines()
        assert short_names(files) == CONTENTS[package]
    assert STORE.exists() == ("jobeff-controller" in packages)
    assert [path for path in traces() if ".wants/" in path] == []


def test_the_packages_record_a_job_and_leave_the_store() -> None:
    install(*CONTENTS)
    record_a_job()
    access = let_admins_in()
    install(*CONTENTS)
    assert store_access() == access
    purge()
    check_only_the_store_is_left()


def test_lintian_finds_nothing() -> None:
    result = run("lintian", "--fail-on=error,warning", *map(deb, CONTENTS), check=False)
    assert result.returncode == 0, result.stdout + result.stderr
