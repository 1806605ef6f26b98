#include "model/tasks.h"

#define AS_METRIC(id, name, group, key, unit, rollups, meaning) {name, key, meaning, group, UNIT_##unit, rollups},
const struct task_metric task_metrics[TASK_METRIC_COUNT] = {TASK_METRICS(AS_METRIC)};

static void pack_block(struct arena *arena, struct tasks *tasks)
{
    struct task first = tasks->unpacked.at[0], differing = {{0}};
    EACH (task, tasks->unpacked)
        for (int f = 0; f < TASK_FIELD_COUNT; f++)
            differing.field[f] |= task->field[f] ^ first.field[f];
    struct packed_column columns[TASK_FIELD_COUNT];
    uint32_t bytes = 0;
    for (int f = 0; f < TASK_FIELD_COUNT; f++) {
        uint32_t width = narrow_width((uint64_t)differing.field[f]);
        int64_t low_bytes = (int64_t)load_narrow((const uint8_t *)&first.field[f], width);
        columns[f] = (struct packed_column){first.field[f] - low_bytes, bytes, width};
        bytes += columns[f].width * (uint32_t)tasks->unpacked.len;
    }
    struct task_block *block = arena_alloc(arena, sizeof *block + bytes + sizeof(uint64_t));
    memcpy(block->columns, columns, sizeof columns);
    memset(block->bytes + bytes, 0, sizeof(uint64_t));
    for (int f = 0; f < TASK_FIELD_COUNT; f++) {
        if (!columns[f].width)
            continue;
        uint8_t *cell = block->bytes + columns[f].offset;
        EACH (task, tasks->unpacked) { /* each store's spare bytes are overwritten by the next */
            memcpy(cell, &task->field[f], sizeof(int64_t));
            cell += columns[f].width;
        }
    }
    vec_push(arena, &tasks->blocks, block);
    tasks->unpacked.len = 0;
}

void tasks_add(struct arena *arena, struct tasks *tasks, const struct task *task)
{
    vec_push(arena, &tasks->unpacked, *task);
    if (++tasks->count % TASK_BLOCK_ROWS == 0)
        pack_block(arena, tasks);
}

void tasks_finish(struct arena *arena, struct tasks *tasks)
{
    if (tasks->unpacked.len)
        pack_block(arena, tasks);
}

struct task task_row(const struct tasks *tasks, uint32_t row)
{
    struct task task;
    for (enum task_field field = 0; field < TASK_FIELD_COUNT; field++)
        task.field[field] = task_get(tasks, row, field);
    return task;
}

void tasks_gather(const struct tasks *tasks, index_vec rows, enum task_field field, int64_t *values)
{
    for (size_t i = 0; i < rows.len;) {
        uint32_t first = rows.at[i] / TASK_BLOCK_ROWS * TASK_BLOCK_ROWS;
        const struct task_block *block = tasks->blocks.at[first / TASK_BLOCK_ROWS];
        struct packed_column column = block->columns[field];
        const uint8_t *cells = block->bytes + column.offset;
        for (size_t row; i < rows.len && (row = rows.at[i] - first) < TASK_BLOCK_ROWS; i++)
            values[i] = column.shared + (int64_t)load_narrow(cells + row * column.width, column.width);
    }
}
