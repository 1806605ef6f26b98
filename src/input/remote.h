/* Logs behind URLs: files on a web server, objects in a store, and the applications of a History Server. */
#pragma once

#include "input/log.h"

/* One attempt, as a History Server lists it. */
struct history_entry {
    struct log_identity identity;
    struct str attempt_id; /* absent where the cluster manager has no attempts */
    int64_t modified_ms;
    bool completed;
};
typedef VEC(struct history_entry) history_vec;

/* Reads the server's JSON, of which this layer knows nothing. False if it is something else. */
typedef bool history_reader(struct arena *arena, struct str json, history_vec *entries);

struct remote_finder {
    struct arena *arena;
    history_reader *read_history;
    bool recurse;
    struct http *http; /* loaded for the first URL */
};

/* Appends the logs that a URL names. Errors read as the rest of a sentence that starts with the URL. */
bool remote_find(struct remote_finder *finder, struct str url, log_vec *logs, struct error *err);

/* Makes a remote log of one file ready to be read once: as a stream, or from a temporary copy if it is a zip. Leaves
 * any other log as it is. */
bool remote_fetch(struct arena *arena, struct log *log, _Atomic int64_t *progress, struct error *err);
