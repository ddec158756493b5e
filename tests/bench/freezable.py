"""A disk of our own that can be made to hang."""

import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from processes import run


@contextmanager
def own_file_system(directory: Path) -> Iterator[None]:
    """Mounts an empty one over the directory, with the same owner."""
    image, original = Path("/var/tmp/freezable.img"), directory.stat()
    run("mkfs.ext4", "-q", "-F", image, "256M")
    run("mount", "-o", "loop", image, directory)
    try:
        (directory / "lost+found").rmdir()
        shutil.chown(directory, original.st_uid, original.st_gid)
        yield
    finally:
        run("umount", "--lazy", directory)
        image.unlink()


@contextmanager
def frozen(directory: Path) -> Iterator[None]:
    """Every write blocks, past even SIGKILL, until this ends."""
    if not directory.is_mount():
        raise RuntimeError(f"{directory} is not a file system of its own")
    try:
        run("fsfreeze", "--freeze", directory)
        yield
    finally:
        run("fsfreeze", "--unfreeze", directory, check=False)
