/* A progress bar and a deadline for reading logs. The bar shows only on a terminal, and only once work is long. */
#pragma once

#include "import/load.h"

struct progress {
    _Atomic int64_t done_bytes, next_draw_ms;
    int64_t total_bytes, deadline_ms, timeout_s;
    bool on_terminal;
    atomic_bool drawn;
};

/* Hooks the progress into the options. `timeout_s` may be NONE. */
void progress_begin(struct progress *progress, int64_t total_bytes, int64_t timeout_s, struct load_options *options);
/* False once the deadline has passed. */
bool progress_in_time(const struct progress *progress, struct error *err);
void progress_end(struct progress *progress);
