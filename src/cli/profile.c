/* `profile` and `profiling`: the reference tool's two command lines. */
#include "cli/batch.h"

#include "analysis/tables.h"
#include "base/number.h"
#include "import/driver_log.h"

#include <stdlib.h>
#include <sys/random.h>
#include <time.h>

enum { DEFAULT_TEXT_ROWS = 1000, DEFAULT_TIMEOUT_S = 172800 };

static bool write_one(void *context, struct arena *arena, const struct profile *loaded, int threads, struct error *err)
{
    const struct settings *settings = context;
    struct folder_options options = settings->folder;
    struct profile profile = *loaded;
    options.threads = threads;
    profile.statement_files = options.connect_statements;
    if (settings->verbose)
        say("writing %s/%s", options.root, safe_file_name(arena, profile.app->id).at);
    return write_app_folder(arena, &profile, &options, err);
}

/* Ids that differ only in characters that a folder's name cannot hold would overwrite each other. */
static void refuse_shared_folders(struct arena *arena, candidate_vec candidates)
{
    struct str_map owners = {0};
    EACH (candidate, candidates) {
        if (candidate->verdict != CANDIDATE_CHOSEN || !candidate->identity.app_id.at)
            continue;
        struct str folder = safe_file_name(arena, candidate->identity.app_id), owner = str_map_find(&owners, folder);
        if (owner.at) {
            candidate->verdict = CANDIDATE_FAILED;
            candidate->why =
                str_format(arena, "would share the folder %s with %s; profile it on its own", folder.at, owner.at);
        } else {
            str_map_put(arena, &owners, folder, candidate->log.uri);
        }
    }
}

static bool write_driver_part(const struct run *run, struct error *err)
{
    driver_log operators;
    return !run->settings.driver_log ||
           (driver_log_read(run->arena, run->settings.driver_log, &operators, err) &&
            write_driver_folder(run->arena, operators, NO_STR, &run->settings.folder, err));
}

static enum exit_status profile_into(struct run *run, const char *parent)
{
    struct settings *settings = &run->settings;
    struct folder_options *folder = &settings->folder;
    struct platform_choice platform;
    struct error err;
    if (!settings->logs.len && !settings->driver_log)
        return say_usage(run, run->command->bit == PROFILING ? "give --eventlogs or --driverlog"
                                                             : "name an event log, or give --driverlog");
    if (!platform_parse(settings->platform, &platform, &err))
        return say_usage(run, "%s", err.message);
    if (settings->auto_tuner)
        say("the auto-tuner is not there yet; the rest is written without it");
    folder->platform = platform.platform;
    folder->root = str_format(run->arena, "%.*s/" PROFILE_FOLDER, STR_ARG(str_drop_suffix(str_of(parent), "/"))).at;
    folder->text_rows = or_else(folder->text_rows, DEFAULT_TEXT_ROWS);
    folder->threads = run->load.threads;
    settings->timeout_s = or_else(settings->timeout_s, DEFAULT_TIMEOUT_S);
    run->load.plan_texts = folder->plan_texts || folder->dot || folder->aligned_ids;

    candidate_vec candidates;
    enum exit_status status = select_logs(run, &candidates);
    if (status)
        return status;
    if (!make_profile_root(run->arena, folder, &err))
        return say_failure(&err);
    if (!write_driver_part(run, &err))
        status = say_failure(&err);
    refuse_shared_folders(run->arena, candidates);
    struct batch_result result = run_batch(run, candidates, write_one, settings);
    if (!write_status(run->arena, result.rows, folder, &err))
        return say_failure(&err);
    if (settings->logs.len && !candidates.len)
        say("no log passes the filters");

    struct outfile *out = outfile_new(run->arena, "-");
    buf_format(&out->text, "Profiled %s application%s into %s", COUNTED(result.done), folder->root);
    if (result.failed)
        buf_format(&out->text, "; %s log%s failed (see profiling_status.csv)", COUNTED(result.failed));
    buf_char(&out->text, '\n');
    return finish_output(out) || result.failed || (settings->logs.len && !result.done) ? EXIT_FAILED : status;
}

enum exit_status run_profile(struct run *run)
{
    return profile_into(run, str_of(run->settings.output).len ? run->settings.output : ".");
}

enum exit_status run_profiling(struct run *run)
{
    const char *parent = run->settings.output ? run->settings.output : getenv("RAPIDS_USER_TOOLS_OUTPUT_DIRECTORY");
    if (run->settings.ignored)
        say("ignoring the launcher's options (--cluster, --tools_jar, --jvm_*, --tools_config_file): sparkprof needs "
            "no JVM");
    time_t now = time(NULL);
    struct tm date;
    char stamp[16] = "";
    uint32_t unique = 0;
    strftime(stamp, sizeof stamp, "%Y%m%d%H%M%S", gmtime_r(&now, &date));
    if (getentropy(&unique, sizeof unique) != 0)
        unique = (uint32_t)clock();
    return profile_into(
        run, str_format(run->arena, "%s/prof_%s_%08" PRIx32, parent && *parent ? parent : ".", stamp, unique).at);
}
