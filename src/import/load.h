/* Reading a log into the model. */
#pragma once

#include "input/log.h"
#include "model/app.h"

/* A zeroed struct gives the defaults. The model is the same whatever is set here, but for `plan_texts`. */
struct load_options {
    int threads;
    bool plan_texts; /* keep each query's final plan text, which can be most of a log's weight */

    /* For tests and measurements. */
    const char *scanner; /* "general" for no prediction, or the name of the kernels */
    size_t chunk_bytes, longest_line_bytes;

    /* Grows by the stored bytes read. */
    _Atomic int64_t *progress;
    /* Called now and then from any thread. Returning false ends the load with that error. */
    bool (*tick)(void *context, struct error *err);
    void *tick_context;
};

/* Takes `scanner` and `chunk_bytes` from SPARKPROF_SCANNER and SPARKPROF_CHUNK_BYTES. */
bool load_options_from_environment(struct load_options *options, struct error *err);

enum load_result {
    LOAD_OK,
    LOAD_NOT_A_LOG,
    LOAD_NO_APPLICATION, /* Spark events, but no ApplicationStart */
    LOAD_FAILED,
};

/* Fills *app, whose memory belongs to `arena`. Damage is counted in the model, and is no failure. Errors read as the
 * rest of a sentence that starts with the log's name. */
enum load_result log_load(struct arena *arena, const struct log *log, const struct load_options *options,
                          struct app *app, struct error *err);

/* Reads only as far as ApplicationStart. Not for a pipe, which cannot be read again. */
enum load_result log_identify(struct arena *arena, const struct log *log, struct log_identity *identity,
                              struct error *err);
