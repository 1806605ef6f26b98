/* A log as it is stored: one file, or the parts of a rolling or Databricks folder, on disk or in a zip. */
#pragma once

#include "input/archive.h"

struct log_part {
    struct str name;         /* the last component of its path */
    const char *path;        /* a file, or */
    struct archive *archive; /* a member of this, or */
    size_t member;
    struct source *pipe; /* what is open already, and can be read once */
    int64_t bytes, modified_ms;
};
typedef VEC(struct log_part) part_vec;

enum log_layout { LOG_FILE, LOG_ROLLING, LOG_DATABRICKS };

struct log {
    struct str uri;  /* file:/a/b, or an argument as typed */
    struct str name; /* the last component of its path */
    enum log_layout layout;
    part_vec parts; /* in reading order; none if there is a problem */
    int64_t bytes, modified_ms;
    struct str problem; /* why this argument cannot be read */
    struct str missing; /* absent parts of a rolling log, such as "1, 4-6" */
    bool in_progress, compacted, lacks_status_file;
    bool named;      /* by the user, rather than met in a folder or zip */
    size_t argument; /* which of the finder's arguments led to it */
};
typedef VEC(struct log) log_vec;

/* Makes logs of the files of one folder, and appends them. */
void logs_from_folder(struct arena *arena, struct str folder_uri, part_vec files, log_vec *logs);
struct log log_from_file(struct arena *arena, struct str uri, struct log_part file);

/* Adds the part numbers from `expected` up to `found`, if any, to a list such as `missing`. */
void missing_parts_add(struct buf *missing, int64_t expected, int64_t found);

/* The text of a part, with every codec taken off. Adds the stored bytes read to *progress, if that is given. */
struct reader *log_part_open(struct arena *arena, const struct log_part *part, _Atomic int64_t *progress,
                             struct error *err);

/* Looks at the start of a text. *what is NULL for Spark events, else a sentence on what the file is instead. */
bool log_recognize(struct reader *text, const char **what, struct error *err);
