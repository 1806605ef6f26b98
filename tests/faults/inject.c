/* Linked into a copy of the program, this fails its allocations, reads or writes, and those of its libraries.
 * FAULT is `malloc`, `read` or `write`; FAULT_AT the call to fail, from 1; FAULT_LASTS=1 fails all later ones too.
 * With FAULT_AT=0 the number of calls is printed at the end. It stands in front of AddressSanitizer's own functions. */
#include <dlfcn.h>
#include <errno.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum fault { NO_FAULT, ALLOCATION, READING, WRITING };

static enum fault chosen;
static long fail_at;
static bool lasts;
static atomic_long calls;
static _Thread_local bool in_sanitizer;

static bool fails(enum fault kind)
{
    static const int errors[] = {[ALLOCATION] = ENOMEM, [READING] = EIO, [WRITING] = ENOSPC};
    if (kind != chosen || in_sanitizer)
        return false;
    long call = ++calls;
    if (!fail_at || call < fail_at || (call > fail_at && !lasts))
        return false;
    errno = errors[kind];
    return true;
}

/* The sanitizer calls this for each new thread, and gives up if it fails. */
__attribute__((visibility("default"))) int pthread_getattr_np(pthread_t thread, pthread_attr_t *attributes)
{
    in_sanitizer = true;
    int status = ((int (*)(pthread_t, pthread_attr_t *))dlsym(RTLD_NEXT, "pthread_getattr_np"))(thread, attributes);
    in_sanitizer = false;
    return status;
}

static void report(void)
{
    chosen = NO_FAULT;
    if (!fail_at)
        fprintf(stderr, "calls: %ld\n", (long)calls);
}

__attribute__((constructor)) static void choose(void)
{
    const char *kind = getenv("FAULT"), *at = getenv("FAULT_AT");
    if (!kind || !at)
        return;
    fail_at = strtol(at, NULL, 10);
    lasts = getenv("FAULT_LASTS") != NULL;
    atexit(report);
    chosen = strcmp(kind, "malloc") == 0 ? ALLOCATION : strcmp(kind, "read") == 0 ? READING : WRITING;
}

/* NOLINTBEGIN(bugprone-reserved-identifier) */
#define FAILING(kind, type, name, failure, parameters, arguments) \
    type __interceptor_##name parameters; \
    __attribute__((visibility("default"))) type name parameters \
    { \
        return fails(kind) ? failure : __interceptor_##name arguments; \
    }

FAILING(ALLOCATION, void *, malloc, NULL, (size_t bytes), (bytes))
FAILING(ALLOCATION, void *, calloc, NULL, (size_t count, size_t bytes), (count, bytes))
FAILING(ALLOCATION, void *, realloc, NULL, (void *old, size_t bytes), (old, bytes))
FAILING(READING, ssize_t, read, -1, (int fd, void *into, size_t bytes), (fd, into, bytes))
FAILING(READING, ssize_t, pread64, -1, (int fd, void *into, size_t bytes, off64_t at), (fd, into, bytes, at))
FAILING(WRITING, ssize_t, write, -1, (int fd, const void *from, size_t bytes), (fd, from, bytes))
FAILING(WRITING, ssize_t, pwrite64, -1, (int fd, const void *from, size_t bytes, off64_t at), (fd, from, bytes, at))
/* NOLINTEND(bugprone-reserved-identifier) */
