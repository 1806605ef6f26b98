/* The scanner's inner loops, compiled once for each instruction set. All give the same results. */
#pragma once

#include "base/common.h"

struct json_parser;
struct json_pattern;
struct json_run;
struct json_run_item;
union json_capture;

struct json_kernels {
    const char *name;
    /* Appends the value at `text` to the parser's nodes. Gives its end, or NULL. */
    const char *(*scan)(struct json_parser *parser, const char *text);
    /* Gives the end of the text that fits the pattern, or NULL. Captures may be written either way. */
    const char *(*match)(const struct json_pattern *pattern, const char *text, union json_capture *captures,
                         struct json_parser *parser);
    /* Extends a run over the items that follow as expected, at most `room`. Gives how many it wrote to `items`. */
    size_t (*match_run)(struct json_run *run, struct json_run_item *items, size_t room);
};

/* The kernels of that name if this CPU can run them, else NULL. A NULL name gives the fastest. */
const struct json_kernels *json_kernels_find(const char *name);

/* Each is NULL unless this build and this CPU have it. */
const struct json_kernels *json_kernels_portable(void);
const struct json_kernels *json_kernels_avx2(void);

const struct json_kernels *json_kernels_neon(void);
