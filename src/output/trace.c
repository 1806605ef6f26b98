#include "output/trace.h"

#include "analysis/lanes.h"
#include "analysis/phases.h"
#include "analysis/warnings.h"
#include "base/utf8.h"
#include "json/writer.h"

enum { DRIVER_PID = 1 };

struct trace {
    struct arena *arena, *per_event;
    const struct app *app;
    struct timeline_view view;
    struct outfile *file;
    struct json_writer json;
    struct phases phases;
    int64_t origin, next_tid;
};

struct track {
    int64_t pid, tid;
};

/* Leaves the event open for its own members. */
static void open_event(struct trace *trace, const char *type, struct str name, struct track track, int64_t time)
{
    outfile_drain(trace->file);
    json_open_object(&trace->json, NULL);
    json_put_text(&trace->json, "ph", type);
    json_put_str(&trace->json, "name", name);
    json_put_int(&trace->json, "pid", track.pid);
    json_put_int(&trace->json, "tid", track.tid);
    json_put_int(&trace->json, "ts", (time - trace->origin) * 1000);
}

static void close_with_arguments(struct trace *trace)
{
    json_close_object(&trace->json);
    json_close_object(&trace->json);
}

/* `what` is "process" or "thread". They sort by their ids. */
static void name_track(struct trace *trace, const char *what, struct track track, struct str name)
{
    open_event(trace, "M", str_format(trace->per_event, "%s_name", what), track, trace->origin);
    json_open_object(&trace->json, "args");
    json_put_str(&trace->json, "name", name);
    close_with_arguments(trace);
    open_event(trace, "M", str_format(trace->per_event, "%s_sort_index", what), track, trace->origin);
    json_open_object(&trace->json, "args");
    json_put_int(&trace->json, "sort_index", track.tid ? track.tid : track.pid);
    close_with_arguments(trace);
}

static void open_slice(struct trace *trace, const char *category, struct str name, struct track track, int64_t start,
                       int64_t end)
{
    open_event(trace, "X", name, track, start);
    json_put_int(&trace->json, "dur", (end - start) * 1000);
    json_put_text(&trace->json, "cat", category);
}

static struct str slice_name(const struct trace *trace, const struct lane *lane, const struct box *box)
{
    static const char *const kinds[] = {"stage", "stage", "stage range", "job", "SQL"};
    const struct stage *stage = box_stage(trace->app, lane, box);
    struct str about = box_description(trace->app, lane, box);
    /* A task is named for its stage, since Perfetto colours slices by name. */
    return str_format(trace->per_event, "%s %" PRId64 "%s%s%s", kinds[lane->kind], stage ? stage->id : box->id,
                      box->flags & BOX_FAILED   ? " (failed)"
                      : box->flags & BOX_KILLED ? " (killed)"
                      : box->flags & BOX_NO_END ? " (no end)"
                                                : "",
                      about.len ? ": " : "", text_one_line(trace->per_event, about, 120).at);
}

static void put_box(struct trace *trace, const struct lane *lane, const struct box *box, struct track track,
                    int64_t end)
{
    static const char *const categories[] = {"task", "stage", "stage range", "job", "sql"};
    bool ended_task = lane->kind == LANE_EXECUTOR && !(box->flags & BOX_NO_END);
    arena_clear(trace->per_event);
    open_slice(trace, categories[lane->kind], slice_name(trace, lane, box), track, box->start, end);
    json_open_object(&trace->json, "args");
    json_put_int(&trace->json, lane->kind == LANE_EXECUTOR ? "task_id" : "id", box->id);
    json_put_int(&trace->json, "duration_ms", box_duration(trace->app, lane, box));
    close_with_arguments(trace);
    int64_t start = box->start;
    for (enum phase phase = 0; ended_task && phase < PHASE_COUNT; phase++) {
        int64_t ms = MIN(end - start, task_phase_ms(&trace->phases, box->item, phase));
        if (ms <= 0)
            continue;
        open_slice(trace, "phase", str_of(phase_names[phase]), track, start, start + ms);
        json_close_object(&trace->json);
        start += ms;
    }
}

static void put_lane(struct trace *trace, const struct lane *lane, int64_t pid, const char *track_name)
{
    index_vec order = lane_by_slot(trace->arena, lane);
    int64_t first_tid = trace->next_tid;
    for (uint32_t slot = 0; slot < lane->slots; slot++)
        name_track(trace, "thread", (struct track){pid, trace->next_tid++},
                   str_format(trace->per_event, "%s %" PRIu32, track_name, slot));
    EACH (index, order) {
        const struct box *box = &lane->boxes.at[*index],
                         *next = index + 1 < index_end ? &lane->boxes.at[index[1]] : NULL;
        /* The millisecond by which neighbours may overlap would not nest. */
        if (box->end >= trace->view.from && box->start <= trace->view.to)
            put_box(trace, lane, box, (struct track){pid, first_tid + box->slot},
                    next && next->slot == box->slot ? MIN(box->end, next->start) : box->end);
    }
}

static void put_busy_cores(struct trace *trace, lane_vec lanes)
{
    ranked_vec steps = busy_slots(trace->arena, lanes);
    EACH (step, steps) {
        if (step->key < trace->view.from || step->key > trace->view.to)
            continue;
        open_event(trace, "C", STR("busy"), (struct track){DRIVER_PID, 0}, step->key);
        json_open_object(&trace->json, "args");
        json_put_int(&trace->json, "cores", step->index);
        close_with_arguments(trace);
    }
}

void trace_write(struct arena *scratch, const struct app *app, struct timeline_view view, struct outfile *file)
{
    static const char *const track_names[] = {"slot", "stages", "stage ranges", "jobs", "SQL"};
    struct trace trace = {scratch,
                          arena_child(scratch),
                          app,
                          view,
                          file,
                          {.out = &file->text},
                          phases_build(scratch, app),
                          whole_run(app).from};
    lane_vec lanes = timeline_lanes(scratch, app);
    trace.next_tid =
        DRIVER_PID + 1 + (int64_t)lanes.len; /* a thread whose id is a process's would be its main thread */
    json_open_object(&trace.json, NULL);
    json_put_text(&trace.json, "displayTimeUnit", "ms");
    json_open_object(&trace.json, "otherData");
    json_put_str(&trace.json, "app_id", app->id);
    json_put_int(&trace.json, "origin_epoch_ms", trace.origin);
    json_put_strs(&trace.json, "warnings", log_warnings(scratch, app));
    json_close_object(&trace.json);
    json_open_array(&trace.json, "traceEvents");
    name_track(&trace, "process", (struct track){DRIVER_PID, 0}, str_format(scratch, "application %s", app->id.at));
    for (size_t i = lanes.len; i-- && lanes.at[i].kind != LANE_EXECUTOR;)
        put_lane(&trace, &lanes.at[i], DRIVER_PID, track_names[lanes.at[i].kind]);
    put_busy_cores(&trace, lanes);
    EACH (lane, lanes) {
        int64_t pid = DRIVER_PID + 1 + (lane - lanes.at);
        if (lane->kind != LANE_EXECUTOR)
            break;
        name_track(&trace, "process", (struct track){pid, 0},
                   str_format(scratch, "executor %s/%s", lane->executor_id.at, str_or(lane->host, "").at));
        put_lane(&trace, lane, pid, track_names[lane->kind]);
    }
    json_close_array(&trace.json);
    json_close_object(&trace.json);
    json_end(&trace.json);
}
