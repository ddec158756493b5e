/*
 * A workload that does a list of things in order, and reports what they took:
 * load VERB [ARGUMENT]...
 *
 * Its reports come from the process's own clocks, so they owe nothing to cgroups or to Slurm.
 * Each is a line: KIND NODE TIME VALUE.
 */
#include <fcntl.h>
#include <pthread.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <time.h>
#include <unistd.h>

enum {
    BYTES_PER_MIB = 1024 * 1024,
    SPINS_PER_CHECK = 100000,
    MIB_PER_SYNC = 16,
    EXIT_USAGE = 2,
};

static const double TRACE_SECONDS = 0.02;
static const double POLL_SECONDS = 0.05;

static char *held;
static size_t held_bytes;

static _Noreturn void fail(const char *what)
{
    perror(what);
    exit(EXIT_FAILURE);
}

static double amount(const char *text)
{
    char *end = NULL;
    const double value = strtod(text, &end);

    if (end == text || *end != '\0' || value < 0) {
        fprintf(stderr, "load: not an amount: %s\n", text);
        exit(EXIT_USAGE);
    }
    return value;
}

static double read_clock(clockid_t which)
{
    struct timespec now;

    clock_gettime(which, &now);
    return (double)now.tv_sec + (double)now.tv_nsec / 1e9;
}

static double own_cpu(void)
{
    return read_clock(CLOCK_PROCESS_CPUTIME_ID);
}

static void report(const char *kind, double value)
{
    const char *node = getenv("SLURMD_NODENAME");

    printf("%s %s %.4f %.4f\n", kind, node ? node : "-", read_clock(CLOCK_REALTIME), value);
}

static void rest(double seconds)
{
    const time_t whole = (time_t)seconds;

    nanosleep(&(struct timespec){whole, (long)((seconds - (double)whole) * 1e9)}, NULL);
}

static void spin_briefly(void)
{
    for (volatile int spin = 0; spin < SPINS_PER_CHECK; spin++) {
    }
}

/* Grows or shrinks in place, so that a change never holds more than its larger end. */
static void resize(size_t bytes, int advice)
{
    const size_t reserved = (size_t)2048 * BYTES_PER_MIB;
    const size_t page = (size_t)sysconf(_SC_PAGESIZE);

    if (!held) {
        held = mmap(NULL, reserved, PROT_READ | PROT_WRITE,
                    MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    }
    if (held == MAP_FAILED || bytes > reserved) {
        fail("load: mmap");
    }
    (void)madvise(held, reserved, advice);
    report("memory", (double)held_bytes / BYTES_PER_MIB);
    if (bytes < held_bytes && madvise(held + bytes, held_bytes - bytes, MADV_DONTNEED) != 0) {
        fail("load: madvise");
    }
    for (size_t offset = held_bytes; offset < bytes; offset += page) {
        ((volatile char *)held)[offset] = 1;
    }
    held_bytes = bytes;
    report("memory", (double)held_bytes / BYTES_PER_MIB);
}

static void do_hold(char **arguments)
{
    resize((size_t)amount(arguments[0]) * BYTES_PER_MIB, MADV_NOHUGEPAGE);
}

static void do_huge(char **arguments)
{
    resize((size_t)amount(arguments[0]) * BYTES_PER_MIB, MADV_HUGEPAGE);
}

static size_t pages_in_memory(char *start, size_t bytes, bool touching)
{
    const size_t page = (size_t)sysconf(_SC_PAGESIZE);
    size_t count = 0;

    for (size_t offset = 0; offset < bytes; offset += page) {
        unsigned char state = 0;

        if (mincore(start + offset, page, &state) != 0) {
            fail("load: mincore");
        }
        if (touching && state & 1U) {
            (void)((volatile char *)start)[offset];
        }
        count += state & 1U;
    }
    return count;
}

/* The first time only writes a page out. Mapped again, it is clean, and the next time frees it. */
static void do_swap(char **arguments)
{
    (void)arguments;
    while (pages_in_memory(held, held_bytes, true) > 0) {
        if (madvise(held, held_bytes, MADV_PAGEOUT) != 0) {
            fail("load: madvise");
        }
        rest(POLL_SECONDS);
    }
}

static void do_read(char **arguments)
{
    const size_t page = (size_t)sysconf(_SC_PAGESIZE);

    (void)arguments;
    for (size_t offset = 0; offset < held_bytes; offset += page) {
        (void)((volatile char *)held)[offset];
    }
}

static void do_spin(char **arguments)
{
    const double until = own_cpu() + amount(arguments[0]);

    while (own_cpu() < until) {
        spin_briefly();
    }
}

static void do_busy(char **arguments)
{
    const double until = read_clock(CLOCK_MONOTONIC) + amount(arguments[0]);

    while (read_clock(CLOCK_MONOTONIC) < until) {
        const double next = read_clock(CLOCK_MONOTONIC) + TRACE_SECONDS;

        report("trace", own_cpu());
        while (read_clock(CLOCK_MONOTONIC) < next) {
            spin_briefly();
        }
    }
    report("trace", own_cpu());
}

static void do_sleep(char **arguments)
{
    rest(amount(arguments[0]));
}

static void do_between(char **arguments)
{
    const long period = (long)amount(arguments[0]);

    while (time(NULL) % period < 1 || time(NULL) % period > period / 2) {
        rest(POLL_SECONDS);
    }
}

static void do_write(char **arguments)
{
    static char block[BYTES_PER_MIB / 16];
    const size_t bytes = (size_t)amount(arguments[1]) * BYTES_PER_MIB;
    const int file = open(arguments[0], O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0644);

    if (file < 0) {
        fail(arguments[0]);
    }
    for (size_t done = sizeof block; done <= bytes; done += sizeof block) {
        if (write(file, block, sizeof block) != (ssize_t)sizeof block) {
            fail(arguments[0]);
        }
        /* On cgroup v1, a job whose limit is full of dirty pages is killed. */
        if (done % ((size_t)MIB_PER_SYNC * BYTES_PER_MIB) == 0 && fdatasync(file) != 0) {
            fail(arguments[0]);
        }
    }
    close(file);
}

static void do_cached(char **arguments)
{
    const size_t page = (size_t)sysconf(_SC_PAGESIZE);
    const int file = open(arguments[0], O_RDONLY | O_CLOEXEC);
    const size_t bytes = (size_t)lseek(file, 0, SEEK_END);
    char *mapped = mmap(NULL, bytes, PROT_READ, MAP_SHARED, file, 0);

    if (mapped == MAP_FAILED) {
        fail(arguments[0]);
    }
    report("cached", (double)(pages_in_memory(mapped, bytes, false) * page) / BYTES_PER_MIB);
}

static void do_await(char **arguments)
{
    while (access(arguments[0], F_OK) != 0) {
        rest(POLL_SECONDS);
    }
}

static void *idle(void *unused)
{
    pause();
    return unused;
}

static void do_threads(char **arguments)
{
    for (int left = (int)amount(arguments[0]); left > 0; left--) {
        pthread_t thread;

        if (pthread_create(&thread, NULL, idle, NULL) != 0) {
            fail("load: pthread_create");
        }
    }
}

static void do_tally(char **arguments)
{
    struct rusage children;

    (void)arguments;
    /* Freeing memory takes CPU time too. */
    if (held_bytes > 0) {
        resize(0, MADV_NOHUGEPAGE);
    }
    getrusage(RUSAGE_CHILDREN, &children);
    report("cpu", own_cpu() + (double)(children.ru_utime.tv_sec + children.ru_stime.tv_sec) +
                      (double)(children.ru_utime.tv_usec + children.ru_stime.tv_usec) / 1e6);
    fflush(stdout);
}

static const struct verb {
    const char *name;
    int arguments;
    void (*act)(char **arguments);
} VERBS[] = {
    {"hold", 1, do_hold},       /* MIB: hold this much from now on */
    {"huge", 1, do_huge},       /* MIB: the same, in huge pages */
    {"swap", 0, do_swap},       /* send what it holds to swap, as a node short of memory would */
    {"read", 0, do_read},       /* read all that it holds */
    {"spin", 1, do_spin},       /* SECONDS of CPU time */
    {"busy", 1, do_busy},       /* SECONDS on the clock, tracing the CPU time that it gets */
    {"sleep", 1, do_sleep},     /* SECONDS */
    {"between", 1, do_between}, /* SECONDS: wait until no multiple of it is near on the clock */
    {"write", 2, do_write},     /* PATH MIB */
    {"cached", 1, do_cached},   /* PATH: report how many MiB of it are in memory */
    {"await", 1, do_await},     /* PATH: wait until it exists */
    {"threads", 1, do_threads}, /* COUNT: start idle threads */
    {"tally", 0, do_tally},     /* report its CPU time, with that of children waited for */
};

static const struct verb *find_verb(const char *name)
{
    for (size_t i = 0; i < sizeof VERBS / sizeof VERBS[0]; i++) {
        if (strcmp(VERBS[i].name, name) == 0) {
            return &VERBS[i];
        }
    }
    return NULL;
}

int main(int argc, char **argv)
{
    for (int next = 1; next < argc;) {
        const struct verb *verb = find_verb(argv[next]);

        if (!verb || next + verb->arguments >= argc) {
            fprintf(stderr, "load: cannot do \"%s\"\n", argv[next]);
            return EXIT_USAGE;
        }
        verb->act(&argv[next + 1]);
        next += 1 + verb->arguments;
    }
    return EXIT_SUCCESS;
}
