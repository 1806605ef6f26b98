#include "json/pattern.h"

void json_pattern_begin(struct json_pattern *pattern, struct arena *arena, const char *from)
{
    pattern->literals.arena = arena;
    pattern->literals.len = pattern->steps.len = 0;
    pattern->learned_to = from;
}

static void add_step(struct json_pattern *pattern, const char *to, enum json_hole hole, unsigned slot)
{
    struct str literal = str_between(pattern->learned_to, to);
    buf_room(&pattern->literals, literal.len + JSON_PADDING);
    buf_add(&pattern->literals, literal);
    vec_push(pattern->literals.arena, &pattern->steps,
             (struct json_step){(uint32_t)literal.len, (uint16_t)slot, (uint8_t)hole});
}

void json_pattern_hole(struct json_pattern *pattern, const struct json *value, enum json_hole hole, unsigned slot)
{
    size_t quote = hole == HOLE_ANY && value->type == JSON_STRING;
    add_step(pattern, value->at - quote, hole, slot);
    pattern->learned_to = value->at + value->len + quote;
}

void json_pattern_end(struct json_pattern *pattern, const char *to)
{
    add_step(pattern, to, HOLE_END, 0);
    memset(buf_room(&pattern->literals, JSON_PADDING), 0, JSON_PADDING);
}
