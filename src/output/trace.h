/* The timeline in the Trace Event format, for Perfetto. */
#pragma once

#include "output/svg.h"

void trace_write(struct arena *scratch, const struct app *app, struct timeline_view view, struct outfile *file);
