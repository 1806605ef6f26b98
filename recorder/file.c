/* The file, and its chunks as shared mappings: the kernel keeps what is in them however the process ends. */
#include "recorder.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <poll.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

enum { DEFAULT_CAP_MIB = 512, USUAL_CHUNK_BYTES = 256 << 10 };

struct file {
    struct recording_header *header;
    _Atomic int64_t used_bytes;
    _Atomic uint32_t threads;
    ino_t inode;
    char path[PATH_MAX + 400];
};

static char folder[PATH_MAX];
static int64_t cap_bytes, page_bytes;
static struct file *_Atomic current;
static atomic_bool complained;

void file_configure(void)
{
    const char *named = getenv("SPARKPROF_NVTX_DIR"), *cap = getenv("SPARKPROF_NVTX_MAX_MB");
    char here[PATH_MAX / 2];
    named = named && *named ? named : "sparkprof-nvtx";
    bool relative = *named != '/' && getcwd(here, sizeof here); /* the process may move later */
    snprintf(folder, sizeof folder, "%s%s%s", relative ? here : "", relative ? "/" : "", named);
    long long mib = cap ? strtoll(cap, NULL, 10) : 0;
    cap_bytes = (mib > 0 && mib < INT32_MAX ? mib : DEFAULT_CAP_MIB) << 20;
    page_bytes = sysconf(_SC_PAGESIZE);
}

/* A store to a mapped hole on a full disk would be a SIGBUS. Writing zeros finds that out where fallocate() cannot,
 * and fills the page cache at a third of the cost of faulting each page in. */
static bool reserve(int fd, int64_t offset, int64_t end)
{
    static char zeros[64 << 10];
    if (fallocate(fd, 0, offset, end - offset) != 0 && (errno == ENOSPC || errno == EDQUOT))
        return false;
    while (offset < end) {
        size_t rest = (size_t)(end - offset);
        ssize_t wrote = pwrite(fd, zeros, rest < sizeof zeros ? rest : sizeof zeros, offset);
        if (wrote <= 0 && errno != EINTR)
            return false;
        offset += wrote > 0 ? wrote : 0;
    }
    return true;
}

/* Sets errno on failure. */
static void *map_range(int fd, int64_t offset, int64_t bytes)
{
    struct rlimit limit; /* passing it would be a SIGXFSZ */
    errno = EFBIG;
    if (offset + bytes > cap_bytes || getrlimit(RLIMIT_FSIZE, &limit) != 0 ||
        (rlim_t)(offset + bytes) > limit.rlim_cur || !reserve(fd, offset, offset + bytes))
        return NULL;
    void *memory = mmap(NULL, (size_t)bytes, PROT_READ | PROT_WRITE, MAP_SHARED, fd, offset);
    return memory == MAP_FAILED ? NULL : memory;
}

static void make_folders(void)
{
    char path[sizeof folder];
    memcpy(path, folder, sizeof path);
    for (char *slash = path; (slash = strchr(slash + 1, '/')); *slash = '/') {
        *slash = '\0';
        mkdir(path, 0777);
    }
    mkdir(path, 0777);
}

static bool create(struct file *file)
{
    struct recording_header header = {.magic = RECORDING_MAGIC, RECORDING_VERSION, (uint32_t)getpid()};
    struct stat status;
    process_describe(&header);
    make_folders();
    snprintf(file->path, sizeof file->path, "%s/%s-%ld-%llx.nvtx", folder, header.host, syscall(SYS_gettid),
             (unsigned long long)clock_ns(CLOCK_REALTIME));
    int fd = open(file->path, O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
    if (fd < 0)
        return false;
    file->header = fstat(fd, &status) == 0 ? map_range(fd, 0, page_bytes) : NULL;
    int problem = errno;
    close(fd);
    if (!file->header) {
        unlink(file->path);
        errno = problem;
        return false;
    }
    *file->header = header;
    file->inode = status.st_ino;
    file->used_bytes = page_bytes;
    return true;
}

/* With no file to count in, one line is all that can be said, and only if writing it can neither block nor signal. */
static void complain(int problem)
{
    struct pollfd out = {STDERR_FILENO, POLLOUT, 0};
    char words[128];
    if (!atomic_exchange(&complained, true) && poll(&out, 1, 0) == 1 && out.revents == POLLOUT)
        dprintf(STDERR_FILENO, "sparkprof: NVTX ranges are not recorded: cannot write in %.1000s: %s\n", folder,
                strerror_r(problem, words, sizeof words));
}

/* Threads that race each make a file, and the losers remove theirs. */
static struct file *file_get(void)
{
    struct file *file = current, *winner = NULL;
    if (file)
        return file;
    file = calloc(1, sizeof *file);
    if (!file || !create(file)) {
        complain(errno);
    } else if (atomic_compare_exchange_strong(&current, &winner, file)) {
        return file;
    } else {
        munmap(file->header, (size_t)page_bytes);
        unlink(file->path);
    }
    free(file);
    return winner;
}

/* Opens the file anew, since a descriptor that we kept could be closed, and its number reused, behind our back. */
static struct chunk_header *map_chunk(struct file *file, int64_t bytes)
{
    struct chunk_header *chunk = NULL;
    struct stat status;
    int fd = open(file->path, O_RDWR | O_CLOEXEC | O_NONBLOCK);
    if (fd >= 0 && fstat(fd, &status) == 0) {
        errno = ESTALE;
        if (status.st_ino == file->inode)
            chunk = map_range(fd, atomic_fetch_add(&file->used_bytes, bytes), bytes);
    }
    if (!chunk)
        __atomic_store_n(&file->header->stop_errno, (uint32_t)errno, __ATOMIC_RELAXED);
    if (fd >= 0)
        close(fd);
    return chunk;
}

void writer_release(struct writer *writer)
{
    if (writer->chunk)
        munmap(writer->chunk, (size_t)(writer->end - (char *)writer->chunk));
    writer->chunk = NULL;
    writer->next = writer->end = NULL;
}

bool writer_advance(struct writer *writer)
{
    if (writer->stopped)
        return false;
    int saved_errno = errno;
    /* Most threads record little, so chunks start small. */
    int64_t bytes = writer->chunk ? writer->end - (char *)writer->chunk : 0;
    bytes = !bytes ? page_bytes : bytes < USUAL_CHUNK_BYTES ? 2 * bytes : bytes;
    writer_release(writer);
    struct file *file = file_get();
    struct chunk_header *chunk = file ? map_chunk(file, bytes) : NULL;
    writer->stopped = !chunk;
    if (chunk) {
        uint32_t thread = writer->thread ? writer->thread : atomic_fetch_add(&file->threads, 1) + 1;
        *writer = (struct writer){(char *)(chunk + 1), (char *)chunk + bytes, chunk, .thread = thread};
        *chunk = (struct chunk_header){.bytes = (uint32_t)bytes, thread, (uint32_t)syscall(SYS_gettid)};
        chunk->monotonic_ns = writer->moment_ns = clock_ns(CLOCK_MONOTONIC);
        chunk->epoch_ns = clock_ns(CLOCK_REALTIME);
        prctl(PR_GET_NAME, chunk->thread_name);
        atomic_signal_fence(memory_order_release);
        memcpy(chunk->magic, CHUNK_MAGIC, sizeof chunk->magic);
    }
    errno = saved_errno;
    return chunk != NULL;
}

struct recording_header *file_header(void)
{
    const struct file *file = current;
    return file ? file->header : NULL;
}

void file_forget(void)
{
    current = NULL;
}
