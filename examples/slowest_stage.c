/* Prints the longest stage of an event log. Build: cc slowest_stage.c $(pkg-config --cflags --libs sparkprof) */
#include <sparkprof.h>
#include <stdio.h>
#include <string.h>

static void take_stage(void *context, const sparkprof_cell *cells, size_t count)
{
    long long *slowest = context, id = 0; /* its id, and its milliseconds */
    for (size_t i = 0; i < count; i++) {
        if (strcmp(cells[i].column, "stageId") == 0)
            id = cells[i].integer;
        if (strcmp(cells[i].column, "Duration") == 0 && !cells[i].is_null && cells[i].integer > slowest[1])
            memcpy(slowest, (long long[]){id, cells[i].integer}, 2 * sizeof *slowest);
    }
}

int main(int argc, char **argv)
{
    sparkprof_error error;
    long long slowest[2] = {-1, -1};
    sparkprof_app *app = sparkprof_open(argc > 1 ? argv[1] : "-", 0, &error);
    int failed = !app || sparkprof_read_table(app, "stage_level_aggregated_task_metrics", take_stage, slowest, &error);
    if (failed)
        fprintf(stderr, "%s\n", error.message);
    else
        printf("stage %lld took %lld ms\n", slowest[0], slowest[1]);
    sparkprof_close(app);
    return failed;
}
