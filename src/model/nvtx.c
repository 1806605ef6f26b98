#include "model/nvtx.h"

#include "base/number.h"

#define AS_WORD(id, word) word,
const char *const attribution_words[ATTRIBUTION_COUNT] = {ATTRIBUTIONS(AS_WORD)};

/* Until the ranges are nested, `parent` holds their order of arrival. */
static int compare_ranges(const void *left, const void *right)
{
    const struct range *a = left, *b = right;
    return a->start != b->start ? ORDER(a->start, b->start)
           : a->end != b->end   ? ORDER(b->end, a->end)
                                : ORDER(a->parent, b->parent);
}

static void nest(struct nvtx_thread *thread)
{
    struct range *ranges = thread->ranges.at;
    uint32_t top = NO_INDEX;
    vec_sort(&thread->ranges, compare_ranges);
    EACH (range, thread->ranges) {
        /* What takes no time can lie on its parent's last instant. */
        while (top != NO_INDEX && ranges[top].end <= range->start && ranges[top].end < range->end)
            top = ranges[top].parent;
        range->parent = top;
        range->depth = top == NO_INDEX ? 0 : (uint16_t)MIN(ranges[top].depth + 1, UINT16_MAX);
        range->nested = range->kind == RANGE_PUSH_POP && (top == NO_INDEX || range->end <= ranges[top].end);
        top = range->nested ? (uint32_t)(range - ranges) : top;
    }
}

static uint32_t innermost_open(const struct nvtx_thread *thread, int64_t time)
{
    const struct range *ranges = thread->ranges.at;
    size_t low = 0, high = thread->ranges.len;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if (ranges[middle].start <= time)
            low = middle + 1;
        else
            high = middle;
    }
    uint32_t index = low ? (uint32_t)low - 1 : NO_INDEX;
    while (index != NO_INDEX && ranges[index].end < time)
        index = ranges[index].parent;
    return index;
}

static int compare_work(const void *left, const void *right)
{
    const struct gpu_work *a = left, *b = right;
    return a->start != b->start       ? ORDER(a->start, b->start)
           : a->process != b->process ? ORDER(a->process, b->process)
                                      : ORDER(a->stream, b->stream);
}

static void widen(struct nvtx_process *process, int64_t start, int64_t end)
{
    process->first = MIN(process->first, start);
    process->last = MAX(process->last, end);
}

void nvtx_finish(struct nvtx *nvtx)
{
    int64_t endless = 0;
    EACH (process, nvtx->processes) {
        process->first = INT64_MAX;
        process->last = NONE;
        process->lane = NO_INDEX;
    }
    EACH (thread, nvtx->threads)
        EACH (range, thread->ranges)
            widen(&nvtx->processes.at[thread->process], range->start, MAX(range->start, range->end));
    EACH (work, nvtx->gpu)
        widen(&nvtx->processes.at[work->process], work->start, work->end);
    EACH (thread, nvtx->threads) {
        EACH (range, thread->ranges) {
            endless += range->no_end = range->end == NONE;
            range->end = range->no_end ? thread_process(nvtx, thread)->last : MAX(range->start, range->end);
            range->parent = (uint32_t)(range - thread->ranges.at);
            range->task = NO_INDEX;
            range->attribution = BY_NOTHING;
        }
        nest(thread);
    }
    vec_sort(&nvtx->gpu, compare_work);
    EACH (work, nvtx->gpu) {
        work->range =
            work->thread == NO_INDEX ? NO_INDEX : innermost_open(&nvtx->threads.at[work->thread], work->launched);
        work->task = NO_INDEX;
        work->attribution = BY_NOTHING;
    }
    if (endless)
        vec_push(nvtx->arena, &nvtx->warnings,
                 str_format(nvtx->arena, "no end for %s range%s, taken to last to the last record of the process",
                            COUNTED(endless)));
}

struct str nvtx_title(struct arena *arena, const struct nvtx_name *name)
{
    return name->domain.len ? str_format(arena, "%s:%s", name->domain.at, name->name.at) : name->name;
}

struct str nvtx_process_title(struct arena *arena, const struct nvtx_process *process)
{
    return str_format(arena, "%s %" PRId64 "%s%.*s", process->program.len ? process->program.at : "process",
                      process->pid, process->host.len ? " on " : "", STR_ARG(process->host));
}
