#include "cli/cli.h"

#include "output/summary.h"

enum exit_status run_diagnose(struct run *run)
{
    struct profile profile;
    enum exit_status status = load_one_profile(run, &profile);
    if (status)
        return status;
    struct outfile *file = open_output(run);
    struct screen screen = screen_for(file);
    print_application(&screen, &profile);
    print_slowest(&screen, &profile);
    print_failures(&screen, profile.app);
    return finish_output(file);
}
