/* The names in a folder. */
#pragma once

#include "base/str.h"

/* Appends the names that do not start with a dot, and sorts them. */
bool list_folder(struct arena *arena, const char *path, str_vec *names, struct error *err);
