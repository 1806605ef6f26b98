#include "cli/options.h"

#include "base/threads.h"
#include "json/kernels.h"

#include <signal.h>
#include <unistd.h>

/* clang-format off */
const struct command commands[] = {
    {"diagnose", DIAGNOSE, run_diagnose, "[options] LOG",
     "Say where the time went and what to change; `sparkprof LOG` for short",
     "sparkprof application_1700000000000_0042.zstd\n"
     "hdfs dfs -cat /spark-logs/application_1700000000000_0042 | sparkprof -"},
    {"profile", PROFILE, run_profile, "[options] LOG...",
     "Write the tables of NVIDIA's Profiling tool, with its flags",
     "sparkprof profile --csv -o out /var/log/spark-events\n"
     "sparkprof profile --csv --generate-dot --generate-timeline eventlog_v2_app-0042\n"
     "sparkprof profile --csv -m nightly -f 10-newest-filesystem /var/log/spark-events"},
    {"profiling", PROFILING, run_profiling, "--eventlogs LOGS [options]",
     "The same, with the flags of `spark_rapids profiling`",
     "sparkprof profiling --eventlogs app-0041.zstd,app-0042.zstd --platform dataproc"},
    {"timeline", TIMELINE, run_timeline, "[options] LOG -o FILE",
     "Draw every task, stage, job and query against time",
     "sparkprof timeline app-0042.zstd -o timeline.svg\n"
     "sparkprof timeline app-0042.zstd --sql 24 -o query.svg\n"
     "sparkprof timeline app-0042.zstd --from 90s --to 2min -o phases.csv"},
    {"report", REPORT, run_report, "[options] LOG -o FILE.html",
     "Write one interactive page that needs no server",
     "sparkprof report app-0042.zstd -o report.html\n"
     "sparkprof report app-0042.zstd --redact -o for-the-ticket.html"},
    {"query", QUERY, run_query, "[options] SQL LOG...",
     "Run a SELECT over the tables of one or many logs",
     "sparkprof query 'select stage_id, median(duration_ms) from tasks group by 1' app-0042.zstd\n"
     "sparkprof query --schema"},
    {"export", EXPORT, run_export, "[options] LOG... -o FILE.db",
     "Add every table of the logs to a SQLite database",
     "sparkprof export /var/log/spark-events -o runs.db"},
    {"whatif", WHATIF, run_whatif, "[options] LOG",
     "Predict the run time on other cluster sizes",
     "sparkprof whatif app-0042.zstd --cores 64,128,256"},
    {"tune", TUNE, run_tune, "[options] LOG",
     "Recommend settings, each with its reason",
     "sparkprof tune app-0042.zstd --platform dataproc\n"
     "sparkprof tune app-0042.zstd --target-cluster-info cluster.yaml --format defaults >> spark-defaults.conf"},
    {"compare", COMPARE, run_compare, "[options] A... --vs B... [--vs C...]",
     "Tell a regression from noise, from event logs or benchmark reports",
     "sparkprof compare logs/before --vs logs/after\n"
     "sparkprof compare base-*.csv --vs new-*.csv --markdown --fail-on-regression 5"},
    {"reference", REFERENCE, run_reference, "commands|tables|rules",
     "Print a page of the reference manual, as Markdown",
     "sparkprof reference tables"},
    {NULL},
};
/* clang-format on */

struct invocation {
    int count;
    char **arguments;
    struct run run;
    enum exit_status status;
};

static const struct command *find_command(const char *name)
{
    for (const struct command *command = commands; command->name; command++)
        if (strcmp(name, command->name) == 0)
            return command;
    return NULL;
}

static enum exit_status print_help(struct run *run, const struct command *command)
{
    struct outfile *file = outfile_new(run->arena, "-");
    if (command)
        help_command(&file->text, command);
    else
        help_overview(&file->text);
    return finish_output(file);
}

static enum exit_status dispatch(struct run *run, int count, char **arguments)
{
    if (!count) {
        struct buf help = {.arena = run->arena};
        help_overview(&help);
        return write(STDERR_FILENO, help.at, help.len) < 0 ? EXIT_FAILED : EXIT_USAGE;
    }
    struct str first = str_of(arguments[0]);
    if (str_is_any(first, WORDS("help", "--help", "-h")))
        return print_help(run, count > 1 ? find_command(arguments[1]) : NULL);
    if (str_is(first, "--version")) {
        struct outfile *file = open_output(run);
        buf_format(&file->text, "sparkprof " SPARKPROF_VERSION " (%s scanner)\n", json_kernels_find(NULL)->name);
        return finish_output(file);
    }
    const struct command *named = find_command(first.at);
    run->command = named ? named : &commands[0];
    if (!named && count > 1 && is_letter(*first.at) && !strpbrk(first.at, "/.:*") && access(first.at, F_OK) != 0) {
        say("'%s' is neither a command nor a file; `sparkprof --help` lists the commands", first.at);
        return EXIT_USAGE;
    }
    struct error err;
    if (!options_parse(run, count - (named != NULL), arguments + (named != NULL), &err) ||
        !load_options_from_environment(&run->load, &err))
        return say_usage(run, "%s", err.message);
    if (run->settings.help)
        return print_help(run, run->command);
    run->load.threads = run->settings.threads == NONE ? usable_cores() : (int)MIN(run->settings.threads, MAX_THREADS);
    return run->command->run(run);
}

static bool invoke(void *context, struct error *err)
{
    (void)err;
    struct invocation *invocation = context;
    invocation->status = dispatch(&invocation->run, invocation->count, invocation->arguments);
    return true;
}

/* Outputs get their names only when they are whole, so there is nothing to undo. */
static void interrupted(int number)
{
    static const char message[] = "\nsparkprof: interrupted; no file was left half written\n";
    if (write(STDERR_FILENO, message, sizeof message - 1) >= 0)
        signal(number, SIG_DFL);
    raise(number);
    _exit(128 + number);
}

int main(int argc, char **argv)
{
    if (signal(SIGINT, interrupted) == SIG_IGN)
        signal(SIGINT, SIG_IGN);
    signal(SIGPIPE, SIG_DFL); /* a closed pipe ends the program without a word */
    signal(SIGXFSZ, SIG_IGN); /* a file size limit is a write error like any other */
    struct arena arena = {0};
    struct invocation invocation = {argc - 1, argv + 1, {.arena = &arena}};
    struct error err;
    enum exit_status status = guard(invoke, &invocation, &err) ? invocation.status : say_failure(&err);
    arena_release(&arena);
    return (int)status;
}
