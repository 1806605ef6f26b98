/* A log as it is stored: one file, or the parts of a rolling or Databricks folder, on disk, in a zip or behind a URL.
 */
#pragma once

#include "input/archive.h"

struct log_part {
    struct str name;         /* the last component of its path */
    const char *path;        /* a file, or */
    struct archive *archive; /* a member of this, or */
    size_t member;
    struct source *pipe; /* what is open already, and can be read once, or */
    const struct http_request *remote;
    int64_t bytes, modified_ms;
};
typedef VEC(struct log_part) part_vec;

enum log_layout { LOG_FILE, LOG_ROLLING, LOG_DATABRICKS };

struct log_identity {
    struct str app_id;
    int64_t attempt, start;
};

struct log {
    struct str uri;  /* file:/a/b, or an argument as typed */
    struct str name; /* the last component of its path */
    enum log_layout layout;
    part_vec parts; /* in reading order; none if there is a problem */
    int64_t bytes, modified_ms;
    struct str zip;               /* the URI of the zip that holds it, if one does */
    struct log_identity identity; /* if whoever listed it knew that */
    struct str problem;           /* why this argument cannot be read */
    struct str missing;           /* absent parts of a rolling log, such as "1, 4-6" */
    bool in_progress, compacted, lacks_status_file;
    bool named;      /* by the user, rather than met in a folder or zip */
    size_t argument; /* which of the finder's arguments led to it */
};
typedef VEC(struct log) log_vec;

/* Makes logs of the files of one folder, and appends them. */
void logs_from_folder(struct arena *arena, struct str folder_uri, part_vec files, log_vec *logs);
struct log log_from_file(struct arena *arena, struct str uri, struct log_part file);

/* Whether a file's name makes its folder a log. */
bool log_name_is_part(struct str name);

struct stored_file {
    struct str path; /* below the root, with the name */
    struct log_part part;
};
typedef VEC(struct stored_file) stored_vec;

/* The same for files in any number of folders. Sorts them, and passes over the hidden ones. */
void logs_from_tree(struct arena *arena, struct str root_uri, stored_vec files, log_vec *logs);
void logs_from_zip(struct arena *arena, struct str uri, struct archive *archive, int64_t modified_ms, log_vec *logs);

/* Adds the part numbers from `expected` up to `found`, if any, to a list such as `missing`. */
void missing_parts_add(struct buf *missing, int64_t expected, int64_t found);

/* The text of a part, with every codec taken off. Adds the stored bytes read to *progress, if that is given. */
struct reader *log_part_open(struct arena *arena, const struct log_part *part, _Atomic int64_t *progress,
                             struct error *err);

/* Looks at the start of a text. *what is NULL for Spark events, else a sentence on what the file is instead. */
bool log_recognize(struct reader *text, const char **what, struct error *err);
