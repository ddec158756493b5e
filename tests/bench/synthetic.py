"""Seeded, realistic ended jobs, in no particular storage format."""

import itertools
import random
from collections.abc import Iterator
from dataclasses import dataclass

USERS = 2000
FIRST_UID = 20000
JOBS_PER_SECOND = 1_000_000 / 86400
# Of each hundred ids, the first so many are one array.
ARRAY_TASKS = 40
ACCOUNTS = 100
STATES = {"COMPLETED": 85, "FAILED": 8, "CANCELLED": 4, "TIMEOUT": 2, "OUT_OF_MEMORY": 1}
PARTITIONS = {"main": 70, "short": 20, "long": 7, "bigmem": 3}
# A few users submit most of the jobs.
CUMULATIVE_USER_WEIGHTS = list(itertools.accumulate(1 / rank for rank in range(1, USERS + 1)))
BATCH_STEP, EXTERN_STEP = -5, -4


@dataclass(frozen=True)
class Step:
    number: int
    name: str
    start: int
    end: int
    cpu_seconds: float
    memory_bytes: int


@dataclass(frozen=True)
class Job:
    id: int
    name: str
    user: int
    account: str
    partition: str
    state: str
    node: str
    cpus: int
    memory_mib: int
    limit_minutes: int
    submit: int
    start: int
    end: int
    steps: list[Step]
    array: tuple[int, int] | None  # its id, and the task


def pick(chance: random.Random, weights: dict[str, int]) -> str:
    return chance.choices(list(weights), list(weights.values()))[0]


def make_steps(chance: random.Random, count: int, start: int, end: int, cpus: int,
               memory_mib: int) -> list[Step]:
    """The batch and extern steps, then srun steps that follow each other."""
    steps = [Step(BATCH_STEP, "batch", start, end, chance.random(), 8 << 20),
             Step(EXTERN_STEP, "extern", start, end, 0.001, 1 << 20)][:count]
    sruns = count - len(steps)
    for number in range(sruns):
        begins, ends = (start + (end - start) * edge // sruns for edge in (number, number + 1))
        steps.append(Step(number, "solver", begins, ends, (ends - begins) * cpus * chance.random(),
                          int((memory_mib << 20) * chance.betavariate(1, 3))))
    return steps


def ended_jobs(count: int, *, last_end: int, per_second: float, steps: int = 3,
               first_id: int = 1, arrays: bool = False) -> Iterator[Job]:
    """Jobs in the order they end, at a steady rate. The same arguments give the same jobs."""
    chance = random.Random(first_id)
    for index in range(count):
        end = last_end - int((count - 1 - index) / per_second)
        elapsed = steps + min(int(chance.lognormvariate(6.5, 1.8)), 3 * 86400)
        start = end - elapsed
        user = chance.choices(range(USERS), cum_weights=CUMULATIVE_USER_WEIGHTS)[0]
        cpus = chance.choice((2, 2, 2, 4, 8, 16))
        memory_mib = cpus * chance.choice((128, 256, 512))
        task = index % 100
        yield Job(
            id=first_id + index, name=f"sample-{chance.randrange(10000)}", user=user,
            account=f"project{user % ACCOUNTS}", partition=pick(chance, PARTITIONS),
            state=pick(chance, STATES), node=chance.choice(("n1", "n2")), cpus=cpus,
            memory_mib=memory_mib, limit_minutes=int(elapsed / 60 * chance.uniform(1, 10)) + 1,
            submit=start - int(chance.expovariate(1 / 600)), start=start, end=end,
            steps=make_steps(chance, steps, start, end, cpus, memory_mib),
            array=(first_id + index - task, task) if arrays and task < ARRAY_TASKS else None)
