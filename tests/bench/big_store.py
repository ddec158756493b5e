"""A store with a year of a large cluster's jobs, kept between runs since it takes minutes."""

import hashlib
import os
import shutil
from pathlib import Path

from processes import run
from scale import scaled

JOBS = scaled(10_000_000)
CHECKOUT = Path(__file__).resolve().parents[2]
GENERATOR = CHECKOUT / "tests/bench/fill_store.c"
SHAPING_SOURCES = [GENERATOR, CHECKOUT / "common/record.h", CHECKOUT / "common/store/schema.c",
                   CHECKOUT / "common/store/rollup_layout.h"]
BUILD = Path("/build") / os.environ.get("JOBEFF_LAB_VARIANT", "default")


def generate(directory: Path) -> None:
    program = Path("/var/tmp/fill_store")
    flags = run("pkgconf", "--cflags", "--libs", "glib-2.0", "sqlite3").stdout.split()
    run("gcc", "-O2", "-Wall", "-Wextra", "-Werror", f"-I{CHECKOUT}", "-o", program, GENERATOR,
        BUILD / "common/libjobeff.a", *flags, "-lslurm", "-lm")
    run(program, directory, str(JOBS), timeout=3600)


def big_store() -> Path:
    """The store's directory, made anew if its generator or the schema has changed."""
    directory = Path(f"/build/bench-store-{JOBS}")
    stamp = directory / "made-from"
    digest = hashlib.sha256(b"".join(path.read_bytes() for path in SHAPING_SOURCES)).hexdigest()
    if not stamp.exists() or stamp.read_text() != digest:
        shutil.rmtree(directory, ignore_errors=True)
        generate(directory)
        stamp.write_text(digest)
    return directory
