"""Fixtures of the tests of packaging: scripts/check debs dist"""

import re
import shutil
from pathlib import Path

import pytest

pytest.register_assert_rewrite("installed")

from cluster import require_sandbox  # noqa: E402
from installed import SOURCE, STORE, VERSION, shell, traces  # noqa: E402

HOME = Path("/home/alice")


@pytest.fixture(autouse=True)
def system_without_jobeff() -> None:
    require_sandbox()
    assert traces() == []
    shutil.rmtree(STORE, ignore_errors=True)


@pytest.fixture(scope="session")
def clone() -> Path:
    """A git clone of the checkout as it is now, committed or not."""
    require_sandbox()
    Path("/etc/sudoers.d/alice").write_text("alice ALL=(ALL) NOPASSWD: ALL\n")
    git = f"git --git-dir={HOME}/origin --work-tree={SOURCE} -c user.name=lab -c user.email=lab"
    shell(HOME, f"git init --bare origin; {git} add --all; {git} commit --message=All;"
                " git clone origin jobeff")
    return HOME / "jobeff"


@pytest.fixture(scope="session")
def readme_command() -> str:
    (command,) = re.findall(r"^.*make install$", (SOURCE / "README.md").read_text(), re.MULTILINE)
    return command


@pytest.fixture(scope="session")
def tarball(clone: Path) -> Path:
    """Made in a tree that has been built and tested in, as a release's would be."""
    shell(HOME, f"git clone {clone} release; cd release; autoreconf -i; ./configure;"
                " make tests/unit/unit-tests; python3 -m py_compile tests/lab/store.py; make dist")
    return HOME / "release" / f"jobeff-{VERSION}.tar.gz"
