/* Running a job over many logs, in parallel, so that one bad log never stops the others. */
#pragma once

#include "cli/cli.h"
#include "import/select.h"

/* Works on one loaded application, on up to `threads` threads. `arena` is released afterwards. */
typedef bool app_job(void *context, struct arena *arena, const struct profile *profile, int threads, struct error *err);

struct batch_result {
    status_vec rows; /* one for each candidate */
    size_t done, failed;
};

/* Selects logs as the settings say. */
enum exit_status select_logs(struct run *run, candidate_vec *candidates);
/* Says on standard error what failed, what was skipped and what was wrong with each log. */
struct batch_result run_batch(struct run *run, candidate_vec candidates, app_job *job, void *context);
