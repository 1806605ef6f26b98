/* A query's final plan as a Graphviz graph. */
#pragma once

#include "analysis/profile.h"
#include "output/outfile.h"

void dot_write(struct arena *scratch, const struct profile *profile, const struct sql *sql, struct outfile *file);
