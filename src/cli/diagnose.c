/* `diagnose` and `whatif`. */
#include "cli/cli.h"

#include "output/diagnosis.h"
#include "output/json_parts.h"

enum exit_status run_diagnose(struct run *run)
{
    struct profile profile;
    enum exit_status status = load_one_profile(run, &profile);
    if (status)
        return status;
    struct diagnosis diagnosis = diagnose(run->arena, &profile, executor_lanes(run->arena, profile.app));
    struct outfile *file = open_output(run);
    if (run->settings.json) {
        struct json_writer json = json_begin_document(&file->text, profile.app);
        json_put_diagnosis(&json, &profile, &diagnosis);
        json_end_document(&json);
    } else {
        struct screen screen = screen_for(file);
        print_diagnosis(&screen, &profile, &diagnosis);
    }
    return finish_output(file);
}

enum exit_status run_whatif(struct run *run)
{
    int_vec sizes = {0};
    EACH (size, run->settings.cores) {
        int64_t cores = str_to_int(*size);
        if (cores < 1 || cores > INT32_MAX)
            return say_usage(run, "--cores needs whole numbers above 0, such as 4,8,16, not '%s'", size->at);
        vec_push(run->arena, &sizes, cores);
    }
    struct app app;
    enum exit_status status = load_one_app(run, &app);
    if (status)
        return status;
    say_log_warnings(run->arena, &app);
    if (!app.tasks.count) {
        say("no task ended in this log, so there is nothing to replay");
        return EXIT_FAILED;
    }
    struct whatif whatif = whatif_build(run->arena, &app, sizes);
    struct outfile *file = open_output(run);
    if (run->settings.json) {
        struct json_writer json = json_begin_document(&file->text, &app);
        json_put_whatif(&json, &whatif);
        json_end_document(&json);
    } else {
        struct screen screen = screen_for(file);
        print_whatif(&screen, &whatif);
    }
    return finish_output(file);
}
