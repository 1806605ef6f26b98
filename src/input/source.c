#include "input/source.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

enum { READER_CHUNK_BYTES = 64 << 10 };

bool source_next(struct source *source, struct chunk *chunk, size_t want, struct error *err)
{
    chunk->bytes.len = chunk->packed.len = chunk->blocks.len = 0;
    chunk->flaws = (struct flaws){0};
    chunk->last = false;
    chunk->fill = NULL;
    return source->next(source, chunk, want, err);
}

bool chunk_fill(struct chunk *chunk, struct error *err)
{
    return !chunk->fill || chunk->fill(chunk, err);
}

void flaws_add(struct flaws *sum, struct flaws more)
{
    if (more.damaged && (!sum->damaged || more.first_offset < sum->first_offset))
        sum->first_offset = more.first_offset;
    sum->damaged += more.damaged;
    sum->cut |= more.cut;
}

void chunk_damage(struct chunk *chunk, int64_t offset)
{
    flaws_add(&chunk->flaws, (struct flaws){.damaged = 1, .first_offset = offset});
    buf_char(&chunk->bytes, '\n');
}

struct file_source {
    struct source source;
    int fd;
    bool owned;
    int64_t offset, size; /* size is 0 for what cannot seek */
    _Atomic int64_t *progress;
};

/* Reads the chunk's range, or from the current position if its offset is negative. */
static bool fill_from_file(struct chunk *chunk, struct error *err)
{
    char *into = buf_room(&chunk->bytes, chunk->range.bytes);
    size_t done = 0;
    while (done < chunk->range.bytes) {
        size_t rest = chunk->range.bytes - done;
        ssize_t got = chunk->range.offset < 0
                          ? read(chunk->range.fd, into + done, rest)
                          : pread(chunk->range.fd, into + done, rest, chunk->range.offset + (off_t)done);
        if (got == 0)
            break;
        if (got < 0 && errno != EINTR)
            return fail_errno(err, "cannot read");
        done += (size_t)MAX(got, 0);
    }
    chunk->bytes.len += done;
    return true;
}

static bool file_next(struct source *source, struct chunk *chunk, size_t want, struct error *err)
{
    struct file_source *file = (struct file_source *)source;
    chunk->range.fd = file->fd;
    chunk->range.offset = file->size ? file->offset : -1;
    chunk->range.bytes = file->size ? MIN(want, (size_t)(file->size - file->offset)) : want;
    if (file->size)
        chunk->fill = fill_from_file;
    else if (!fill_from_file(chunk, err))
        return false;
    int64_t taken = (int64_t)(file->size ? chunk->range.bytes : chunk->bytes.len);
    file->offset += taken;
    chunk->last = file->size ? file->offset == file->size : chunk->bytes.len < want;
    if (file->progress)
        atomic_fetch_add_explicit(file->progress, taken, memory_order_relaxed);
    return true;
}

static void file_close(void *memory)
{
    const struct file_source *file = memory;
    if (file->owned)
        close(file->fd);
}

struct source *source_open_file(struct arena *arena, const char *path, _Atomic int64_t *progress, struct error *err)
{
    struct file_source *file = arena_owned(arena, sizeof *file, file_close);
    *file = (struct file_source){.source = {file_next}, .fd = STDIN_FILENO, .progress = progress};
    if (strcmp(path, "-") == 0)
        return &file->source;
    file->fd = open(path, O_RDONLY | O_CLOEXEC);
    file->owned = file->fd >= 0;
    struct stat status;
    if (file->fd < 0 || fstat(file->fd, &status) != 0) {
        fail_errno(err, "cannot open %s", path);
        return NULL;
    }
    file->size = S_ISREG(status.st_mode) ? status.st_size : 0;
    return &file->source;
}

static struct str reader_held(const struct reader *reader)
{
    return str_skip((struct str){reader->held.at, reader->held.len}, reader->position);
}

static bool reader_next(struct source *source, struct chunk *chunk, size_t want, struct error *err)
{
    struct reader *reader = (struct reader *)source;
    struct str held = str_first(reader_held(reader), want);
    if (!held.len && !reader->ended && !reader->below->next(reader->below, chunk, want, err))
        return false;
    buf_add(&chunk->bytes, held);
    reader_skip(reader, held.len);
    reader_pass_flaws(reader, chunk);
    chunk->last |= reader->ended && !reader_held(reader).len;
    return true;
}

struct reader *reader_new(struct arena *arena, struct source *below)
{
    struct reader *reader = NEW(arena, struct reader);
    *reader = (struct reader){.source = {reader_next}, .below = below, .chunk.bytes.arena = arena, .held.arena = arena};
    return reader;
}

bool reader_peek(struct reader *reader, size_t least, struct str *bytes, struct error *err)
{
    while ((*bytes = reader_held(reader)).len < least && !reader->ended) {
        if (!source_next(reader->below, &reader->chunk, READER_CHUNK_BYTES, err) || !chunk_fill(&reader->chunk, err))
            return false;
        if (reader->position >= bytes->len) { /* moving no more than was used keeps this linear */
            if (bytes->len)
                memmove(reader->held.at, bytes->at, bytes->len);
            reader->held.len = bytes->len;
            reader->position = 0;
        }
        buf_add(&reader->held, buf_str(&reader->chunk.bytes));
        flaws_add(&reader->flaws, reader->chunk.flaws);
        reader->ended = reader->chunk.last;
    }
    return true;
}

void reader_skip(struct reader *reader, size_t count)
{
    reader->position += count;
    reader->offset += (int64_t)count;
}

bool reader_seek(struct reader *reader, const char *magic, struct error *err)
{
    size_t len = strlen(magic);
    for (struct str bytes; reader_peek(reader, len, &bytes, err);) {
        const char *found = str_find(bytes, magic);
        reader_skip(reader, found ? (size_t)(found - bytes.at) : bytes.len < len ? bytes.len : bytes.len - len + 1);
        if (found || bytes.len < len)
            return true;
    }
    return false;
}

void reader_pass_flaws(struct reader *reader, struct chunk *chunk)
{
    flaws_add(&chunk->flaws, reader->flaws);
    reader->flaws = (struct flaws){0};
}
