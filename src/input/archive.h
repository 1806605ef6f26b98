/* Zip archives, as the History Server serves them. Any number of threads may read members of one archive. */
#pragma once

#include "input/source.h"

#define MOST_ZIP_MEMBERS 100000

struct archive;

struct archive_member {
    struct str name; /* empty if it cannot be read */
    int64_t bytes;
};

/* An archive holds a descriptor only while members are open, so a folder may have any number of them. */
struct archive *archive_open(struct arena *arena, const char *path, struct error *err);
/* A zip is read from its end, so one that comes down a pipe is first copied to a temporary file. */
struct archive *archive_spool(struct arena *arena, struct source *pipe, struct error *err);

size_t archive_count(const struct archive *archive);
struct archive_member archive_member(const struct archive *archive, size_t index);
struct source *archive_read(struct arena *arena, struct archive *archive, size_t index, _Atomic int64_t *progress,
                            struct error *err);
