/* The predicting scanner. A pattern is the text of one JSON value with holes where its scalars were. Text that has
 * the same layout is checked with vector compares, and only the holes are read. What matches is valid JSON with the
 * same keys in the same places, so a pattern is only ever a shortcut to what the general scanner would find. */
#pragma once

#include "json/json.h"

enum json_hole {
    HOLE_INTEGER, /* a number, or a string's content, that is a plain integer */
    HOLE_TEXT,    /* a string's content, in ASCII with no escape */
    HOLE_BOOLEAN,
    HOLE_ANY, /* any value; only its start is captured, in `text.at` */
    HOLE_END,
};

union json_capture {
    int64_t number;
    struct str text; /* borrows the input */
};

/* Literal bytes, then a hole whose value goes to a slot of the captures. */
struct json_step {
    uint32_t literal_bytes;
    uint16_t slot;
    uint8_t hole;
};

struct json_pattern {
    struct buf literals;
    VEC(struct json_step) steps;
    const char *learned_to; /* while learning */
};

/* Learning: begin at a place in a parsed text, name the holes from left to right, and end. Learning again reuses
 * the pattern's memory. */
void json_pattern_begin(struct json_pattern *pattern, struct arena *arena, const char *from);
void json_pattern_hole(struct json_pattern *pattern, const struct json *value, enum json_hole hole, unsigned slot);
void json_pattern_end(struct json_pattern *pattern, const char *to);

/* The end of the text that fits, or NULL. A HOLE_ANY may overwrite the parser's tree. */
static inline const char *json_match(const struct json_pattern *pattern, const char *text, union json_capture *captures,
                                     struct json_parser *parser)
{
    return parser->kernels->match(pattern, text, captures, parser);
}

/* The items of a list can each have a pattern, linked in the order last seen. A run reads such items in one call. */
struct json_link {
    struct json_pattern pattern;
    struct json_link *next;
    bool two_integers; /* its holes are just those; a run stops at any other */
};

struct json_run {
    struct json_link *last; /* the item that was read last, */
    const char *end;        /* and the end of its text */
};

struct json_run_item {
    const struct json_link *link;
    int64_t first_integer;
};
