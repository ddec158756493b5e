/*
 * A workload whose use is known: burn CPU_SECONDS MIB [HOLD_SECONDS]
 *
 * Touches the memory, spins until the process has used the CPU time, prints
 * "burnt", and then sleeps with the memory held. CPU time, unlike wall time,
 * does not depend on what else the machine is doing.
 */
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <time.h>
#include <unistd.h>

enum {
    BYTES_PER_MIB = 1024 * 1024,
    SPINS_PER_CHECK = 100000,
    EXIT_USAGE = 2,
};

static int parse_amount(const char *text, double *amount)
{
    char *end = NULL;

    *amount = strtod(text, &end);
    return end != text && *end == '\0' && *amount >= 0;
}

static int touch_memory(size_t bytes)
{
    const size_t page = (size_t)sysconf(_SC_PAGESIZE);
    char *memory = mmap(NULL, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

    if (memory == MAP_FAILED) {
        return 0;
    }
    /* Slurm 22.05 counts huge pages twice on cgroup v2. */
    (void)madvise(memory, bytes, MADV_NOHUGEPAGE);
    for (size_t offset = 0; offset < bytes; offset += page) {
        ((volatile char *)memory)[offset] = 1;
    }
    return 1;
}

static void spin_until(double cpu_seconds)
{
    while ((double)clock() < cpu_seconds * CLOCKS_PER_SEC) {
        for (volatile int spin = 0; spin < SPINS_PER_CHECK; spin++) {
        }
    }
}

int main(int argc, char **argv)
{
    double cpu_seconds = 0;
    double mib = 0;
    double hold_seconds = 0;

    if (argc < 3 || argc > 4 || !parse_amount(argv[1], &cpu_seconds) ||
        !parse_amount(argv[2], &mib) || (argc == 4 && !parse_amount(argv[3], &hold_seconds))) {
        (void)fputs("usage: burn CPU_SECONDS MIB [HOLD_SECONDS]\n", stderr);
        return EXIT_USAGE;
    }
    if (mib > 0 && !touch_memory((size_t)(mib * BYTES_PER_MIB))) {
        perror("burn: mmap");
        return EXIT_FAILURE;
    }
    spin_until(cpu_seconds);
    if (puts("burnt") == EOF || fflush(stdout) == EOF) {
        return EXIT_FAILURE;
    }
    (void)sleep((unsigned int)hold_seconds);
    return EXIT_SUCCESS;
}
