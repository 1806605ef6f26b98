#include "cli/batch.h"

#include "analysis/nvtx.h"
#include "analysis/warnings.h"
#include "base/threads.h"
#include "cli/progress.h"
#include "input/codec.h"

#include <time.h>

/* N-newest-filesystem, N-oldest-filesystem */
static bool parse_age_filter(struct str text, struct selection *selection)
{
    int64_t count = str_to_int(str_take_digits(&text));
    selection->newest = str_is(text, "-newest-filesystem") ? count : 0;
    selection->oldest = str_is(text, "-oldest-filesystem") ? count : 0;
    return selection->newest + selection->oldest > 0;
}

/* The epoch milliseconds of N[min,h,d,w,m] ago, or NONE. */
static int64_t period_start(struct str text)
{
    static const struct {
        const char *unit;
        int64_t seconds;
    } units[] = {{"min", 60}, {"h", 3600}, {"d", 86400}, {"", 86400}, {"w", 604800}};
    int64_t count = str_to_int(str_take_digits(&text));
    time_t now = time(NULL);
    if (count <= 0 || count > 10000000)
        return NONE;
    EACH_OF (unit, units)
        if (str_is(text, unit->unit))
            return (now - count * unit->seconds) * 1000;
    struct tm date;
    if (!str_is(text, "m") || !gmtime_r(&now, &date))
        return NONE;
    int day = date.tm_mday;
    date.tm_mon -= (int)count;
    time_t then = timegm(&date);
    return (then - (date.tm_mday == day ? 0 : date.tm_mday * 86400L)) *
           1000; /* a month before 31 March is in February */
}

static const struct str_set *read_lines(struct arena *arena, const char *path, struct error *err)
{
    struct source *file = source_open_file(arena, path, NULL, err);
    struct reader *reader = file ? codec_unwrap(arena, file, err) : NULL;
    struct str_set *lines = NEW(arena, struct str_set);
    struct str text;
    if (!reader || !reader_peek(reader, GIB, &text, err))
        return NULL;
    for (struct str line; str_split(&text, "\r\n", &line);)
        str_set_add(arena, lines, line);
    return lines;
}

enum exit_status select_logs(struct run *run, candidate_vec *candidates)
{
    const struct settings *settings = &run->settings;
    struct selection selection = {settings->logs,  !settings->no_recursion, run->load.threads,
                                  settings->match, .started_since = NONE,   .attempt = settings->attempt};
    if (settings->filter && !parse_age_filter(str_of(settings->filter), &selection))
        return say_usage(run, "--filter-criteria is '%s'; write 10-newest-filesystem or 10-oldest-filesystem",
                         settings->filter);
    if (settings->started_within && (selection.started_since = period_start(str_of(settings->started_within))) == NONE)
        return say_usage(run, "--start-app-time is '%s'; write a period such as 30min, 12h, 3d, 2w or 6m",
                         settings->started_within);
    struct error err;
    if (settings->only && !(selection.only = read_lines(run->arena, settings->only, &err)))
        return say_failure(&err);
    if (run->command->bit == LIST)
        selection.opening = settings->quick ? OPEN_NONE : OPEN_ALL;
    return logs_select(run->arena, &selection, candidates, &err) ? EXIT_DONE : say_failure(&err);
}

struct batching {
    const struct run *run;
    candidate_vec candidates;
    struct status_row *rows;
    struct arena *row_arenas; /* small, and one for each row, so that threads share none */
    struct batch_job job;
    struct progress progress;
    struct load_options load;
    index_vec wave; /* the candidates in hand */
};

struct attempt {
    struct batching *batching;
    uint32_t index;
    struct arena *arena;
};

static bool attempt_log(void *context, struct error *err)
{
    const struct attempt *attempt = context;
    struct batching *batching = attempt->batching;
    const struct candidate *candidate = &batching->candidates.at[attempt->index];
    struct status_row *row = &batching->rows[attempt->index];
    struct arena *kept = &batching->row_arenas[attempt->index];
    struct app app;
    struct profile profile;
    if (!progress_in_time(&batching->progress, err))
        return false;
    if (batching->run->settings.verbose)
        say("reading %s", candidate_name(candidate));
    enum load_result result = log_load(attempt->arena, &candidate->log, &batching->load, &app, err);
    if (result == LOAD_NO_APPLICATION)
        row->status = STATUS_UNKNOWN;
    if (result == LOAD_OK && batching->run->nvtx)
        nvtx_place(attempt->arena, batching->run->nvtx, &app, batching->run->nvtx_offset_ns);
    if (result != LOAD_OK || !profile_build(attempt->arena, &app, batching->load.threads, &profile, err) ||
        !batching->job.work(
            batching->job.context,
            &(struct app_turn){attempt->arena, &profile, batching->load.threads, row, kept, attempt->index}, err))
        return false;
    struct buf description = {.arena = attempt->arena};
    str_vec warnings = log_warnings(attempt->arena, &app);
    EACH (warning, warnings) {
        buf_separate(&description, "; ");
        buf_add(&description, *warning);
    }
    *row = (struct status_row){row->uri,
                               str_copy(kept, app.id),
                               str_copy(kept, app.name),
                               str_copy(kept, buf_str(&description)),
                               app.attempt,
                               STATUS_SUCCESS,
                               row->advice,
                               row->headline};
    say_log_warnings(attempt->arena, &app);
    return true;
}

static bool run_log(void *context, size_t item, struct arena *scratch, struct error *err)
{
    (void)err;
    struct batching *batching = context;
    struct attempt attempt = {batching, batching->wave.at[item], scratch};
    struct error why;
    if (!guard(attempt_log, &attempt, &why)) {
        arena_release(scratch);
        say("%s: %s", candidate_name(&batching->candidates.at[attempt.index]), why.message);
        batching->rows[attempt.index].description = str_copy(&batching->row_arenas[attempt.index], str_of(why.message));
    }
    return true;
}

/* Threads go to a log that would otherwise finish long after the rest; the others get one thread each. */
static void run_waves(struct batching *batching, ranked_vec by_size, int64_t total_bytes)
{
    int threads = batching->run->load.threads;
    struct error err;
    for (size_t first = 0; first < by_size.len; first += batching->wave.len) {
        int64_t largest = -by_size.at[first].key;
        size_t left = by_size.len - first,
               count = batching->job.one_at_a_time || (largest > 4 * MIB && largest > total_bytes / threads) ? 1 : left;
        batching->wave.len = 0;
        for (size_t i = 0; i < count; i++)
            vec_push(batching->run->arena, &batching->wave, by_size.at[first + i].index);
        batching->load.threads = MAX(1, threads / (int)MIN(count, MAX_THREADS));
        if (!parallel_for(threads, count, run_log, batching, &err))
            out_of_memory(); /* with not enough left even to say why a log failed */
        total_bytes -= largest;
    }
}

struct row_arenas {
    struct arena *at;
    size_t len;
};

static void release_row_arenas(void *memory)
{
    EACH (arena, *(struct row_arenas *)memory)
        arena_release(arena);
}

struct batch_result run_batch(struct run *run, candidate_vec candidates, struct batch_job job)
{

    struct row_arenas *arenas = arena_owned(run->arena, sizeof *arenas, release_row_arenas);
    *arenas = (struct row_arenas){NEW_ARRAY(run->arena, struct arena, candidates.len), candidates.len};
    struct batch_result result = {0};
    ranked_vec by_size = {0};
    int64_t total_bytes = 0;
    EACH (candidate, candidates) {
        vec_push(run->arena, &result.rows,
                 (struct status_row){.uri = candidate->log.uri,
                                     .description = candidate->why,
                                     .status = candidate->verdict == CANDIDATE_CHOSEN ? STATUS_FAILURE
                                                                                      : candidate_status(candidate)});
        if (candidate->verdict == CANDIDATE_CHOSEN) {
            vec_push(run->arena, &by_size,
                     (struct ranked){-candidate->log.bytes, (uint32_t)(candidate - candidates.at)});
            total_bytes += candidate->log.bytes;
        } else {
            say_passed_over(candidate);
        }
    }
    if (!job.one_at_a_time)
        ranked_sort(&by_size);
    struct batching batching = {run, candidates, result.rows.at, arenas->at, job, .load = run->load};
    progress_begin(&batching.progress, total_bytes, run->settings.timeout_s, &batching.load);
    run_waves(&batching, by_size, total_bytes);
    progress_end(&batching.progress);
    EACH (row, result.rows) {
        result.done += row->status == STATUS_SUCCESS;
        result.failed += row->status >= STATUS_UNKNOWN;
    }
    return result;
}
