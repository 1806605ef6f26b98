#include "output/summary.h"

#include "analysis/cluster.h"
#include "analysis/lanes.h"
#include "analysis/warnings.h"
#include "base/number.h"

enum { SLOWEST_SHOWN = 3 };

static void print_build(const struct screen *screen, const struct app *app)
{
    const struct build_info *build = &app->build;
    if (!app->is.gpu && build->source == BUILD_UNKNOWN)
        return;
    struct buf line = {.arena = screen->out->arena};
    struct str revision = str_map_get(&build->parts[BUILD_PLUGIN], "revision"),
               jni = str_map_get(&build->parts[BUILD_JNI], "version");
    buf_format(
        &line, "plugin %s",
        str_or(build->plugin_version, build->plugin_jar_versions.len > 1 ? "of several versions" : "of unknown version")
            .at);
    if (revision.len)
        buf_format(&line, " (%.10s)", revision.at);
    if (build->cudf_version.at)
        buf_format(&line, ", cuDF %s", build->cudf_version.at);
    if (jni.at)
        buf_format(&line, ", JNI %s", jni.at);
    if (build->source != BUILD_UNKNOWN)
        buf_format(&line, ", from the %s%s", build->source == BUILD_FROM_EVENT ? "build-info " : "jar names in the ",
                   build_source_name(build->source));
    screen_paragraph(screen, INK_DIM, "  RAPIDS   ", buf_str(&line));
}

static void print_cluster(const struct screen *screen, const struct app *app)
{
    static const char *const masters[] = {"", ", on YARN", ", on Kubernetes", ", standalone", ", local"};
    struct arena *arena = screen->out->arena;
    struct source_cluster cluster;
    struct str line = STR("no executor in the log");
    if (source_cluster(arena, app, &cluster))
        line = str_format(arena, "%s%s executor%s of %s core%s%s on %s host%s%s",
                          cluster.allocation.dynamic ? "up to " : "", COUNTED(cluster.executors),
                          COUNTED(cluster.cores_per_executor),
                          app_master(app) == MASTER_LOCAL || !cluster.heap_mib
                              ? ""
                              : str_format(arena, " and %s heap", human_bytes(cluster.heap_mib * MIB).text).at,
                          COUNTED(cluster.nodes), masters[app_master(app)]);
    screen_paragraph(screen, INK_DIM, "  Cluster  ", line);
}

void print_application(const struct screen *screen, const struct profile *profile)
{
    const struct app *app = profile->app;
    struct arena *arena = screen->out->arena;
    screen_print(screen, INK_BOLD, "%s", shown(screen, app->name, 55));
    screen_print(screen, INK_PLAIN, "  %s", shown(screen, app->id, 50));
    if (app->attempt > 1)
        screen_print(screen, INK_PLAIN, ", attempt %" PRId64, app->attempt);
    buf_char(screen->out, '\n');
    screen_paragraph(screen, INK_DIM, "  Run      ",
                     str_format(arena, "%s%s from %s, Spark %s on %s", human_ms(app_duration(app)).text,
                                app->end_estimated ? " (estimated)" : "", human_date(app->start).text,
                                shown(screen, str_or(app->spark_version, "?"), 40),
                                app->is.photon  ? "Photon"
                                : app->is.auron ? "Auron"
                                : app->is.gpu   ? "GPU"
                                                : "CPU"));
    print_build(screen, app);
    print_cluster(screen, app);
    screen_paragraph(screen, INK_DIM, "  Work     ",
                     str_format(arena, "%s SQL execution%s, %s job%s, %s stage attempt%s, %s task%s",
                                COUNTED(app->sqls.len), COUNTED(app->jobs.len), COUNTED(app->stages.len),
                                COUNTED(app->tasks.count)));
    str_vec warnings = log_warnings(arena, app);
    EACH (warning, warnings)
        screen_paragraph(screen, INK_YELLOW, "  Warning  ", *warning);
}

static void print_slow_line(const struct screen *screen, const char *kind, int64_t id, int64_t ms, int64_t tasks,
                            struct str about)
{
    struct str name = str_format(screen->out->arena, "%s %" PRId64, kind, id);
    screen_print(screen, INK_PLAIN, "  %-11s %9s %9s task%-1s  %s\n", name.at, human_ms(ms).text, COUNTED(tasks),
                 shown(screen, about, 68));
}

void print_slowest(const struct screen *screen, const struct profile *profile)
{
    const struct app *app = profile->app;
    struct arena *arena = screen->out->arena;
    ranked_vec sqls = {0}, stages = {0};
    EACH (sql, app->sqls)
        if (sql->start != NONE && sql->jobs.len && or_else(sql->root_id, sql->id) == sql->id)
            vec_push(arena, &sqls,
                     (struct ranked){-elapsed(sql->start, or_else(sql->end, app->last_time)),
                                     (uint32_t)(sql - app->sqls.at)});
    EACH (stage, app->stages)
        if (stage->submitted != NONE)
            vec_push(arena, &stages,
                     (struct ranked){-elapsed(stage->submitted, or_else(stage->completed, app->last_time)),
                                     (uint32_t)(stage - app->stages.at)});
    ranked_sort(&sqls);
    ranked_sort(&stages);
    if (sqls.len + stages.len)
        screen_heading(screen, "Slowest queries and stages");
    for (size_t i = 0; i < MIN(sqls.len, SLOWEST_SHOWN); i++) {
        const struct sql *sql = &app->sqls.at[sqls.at[i].index];
        print_slow_line(screen, "SQL", sql->id, -sqls.at[i].key, profile_totals(profile, sql->stages).tasks,
                        sql->description);
    }
    for (size_t i = 0; i < MIN(stages.len, SLOWEST_SHOWN); i++) {
        const struct stage *stage = &app->stages.at[stages.at[i].index];
        print_slow_line(screen, "stage", stage->id, -stages.at[i].key, (int64_t)stage->tasks.len, stage->name);
    }
}

void print_failures(const struct screen *screen, const struct app *app)
{
    int64_t jobs = 0, stages = 0, executors = 0;
    EACH (job, app->jobs)
        jobs += job->failed;
    EACH (stage, app->stages)
        stages += stage->failure.at != NULL;
    EACH (executor, app->executors)
        executors += executor_was_lost(executor);
    if (!(jobs + stages + executors) && !app->failures.len)
        return;
    screen_heading(screen, "Failures");
    screen_print(screen, INK_RED,
                 "  %s job%s, %s stage attempt%s and %s task%s failed or were killed; %s executor%s lost\n",
                 COUNTED(jobs), COUNTED(stages), COUNTED(app->failures.len), COUNTED(executors));
    if (app->failures.len)
        screen_print(screen, INK_PLAIN, "  first: %s\n",
                     shown(screen, str_before(app->failures.at[0].reason, "\n"), SCREEN_COLUMNS - 9));
}
