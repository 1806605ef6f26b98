/* An application on one screen. */
#pragma once

#include "analysis/profile.h"
#include "output/screen.h"

/* Its name, versions, RAPIDS build, cluster, amount of work, and warnings about the log. */
void print_application(const struct screen *screen, const struct profile *profile);
void print_slowest(const struct screen *screen, const struct profile *profile);
void print_failures(const struct screen *screen, const struct app *app);
