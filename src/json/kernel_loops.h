/* The bodies of `scan`, `match` and `match_run`. Each kernels_*.c includes this after it has defined:
 *   KERNEL                  the attribute that selects its instruction set
 *   VECTOR_BYTES            how many bytes these two look at, and what they give when they find nothing:
 *   first_difference(a, b)  the first position at which two texts differ
 *   first_special(at)       the first quote, backslash, control character or byte beyond ASCII
 * and read_digits(at, &value), which counts up to 16 leading digits and gives their value.
 * No loop passes a line feed or NUL, so none reads further than JSON_PADDING past the text. */

_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "words are read with the first byte lowest");

KERNEL ALWAYS_INLINE const char *skip_plain_text(const char *at)
{
    unsigned plain;
    while ((plain = first_special(at)) == VECTOR_BYTES)
        at += VECTOR_BYTES;
    return at + plain;
}

/* `at` is behind the opening quote. Gives the place behind the closing one. */
KERNEL ALWAYS_INLINE const char *scan_string(const char *at, struct json *node)
{
    *node = (struct json){.at = at, .span = 1, .type = JSON_STRING};
    for (at = skip_plain_text(at); UNLIKELY(*at != '"'); at = skip_plain_text(at + 1)) {
        node->encoded = true;
        at += *at == '\\';
        if (*at == '\n' || !*at)
            return NULL;
    }
    node->len = (uint32_t)(at - node->at);
    return at + 1;
}

KERNEL ALWAYS_INLINE const char *skip_digits(const char *at)
{
    if (!is_digit(*at))
        return NULL;
    while (is_digit(*at))
        at++;
    return at;
}

KERNEL ALWAYS_INLINE const char *scan_scalar(const char *at, struct json *node)
{
    static const struct {
        struct str text;
        uint8_t type;
    } words[] = {{{"true", 4}, JSON_TRUE},  {{"false", 5}, JSON_FALSE},     {{"null", 4}, JSON_NULL},
                 {{"NaN", 3}, JSON_NUMBER}, {{"Infinity", 8}, JSON_NUMBER}, {{"-Infinity", 9}, JSON_NUMBER}};
    const char *end = skip_digits(at + (*at == '-'));
    if (end) {
        if (*end == '.')
            end = skip_digits(end + 1);
        if (end && (*end | 0x20) == 'e')
            end = skip_digits(end + 1 + (end[1] == '-' || end[1] == '+'));
        *node = (struct json){.at = at, .len = end ? (uint32_t)(end - at) : 0, .span = 1, .type = JSON_NUMBER};
        return end;
    }
#pragma GCC unroll 6
    for (size_t i = 0; i < COUNT_OF(words); i++) {
        if (memcmp(at, words[i].text.at, words[i].text.len) == 0) {
            *node = (struct json){.at = at, .len = (uint32_t)words[i].text.len, .span = 1, .type = words[i].type};
            return at + node->len;
        }
    }
    return NULL;
}

KERNEL ALWAYS_INLINE const char *next_token(const char *at)
{
    return UNLIKELY((uint8_t)*at <= ' ') ? json_skip_blanks(at) : at;
}

/* Needs no stack: while a container is open, its `span` holds the index of the one around it. */
KERNEL static const char *scan(struct json_parser *parser, const char *at)
{
    uint32_t open = NO_INDEX, depth = 0;
    bool in_object = false;
    do {
        vec_reserve(parser->arena, &parser->nodes, 2);
        struct json *nodes = parser->nodes.at, *node = nodes + parser->nodes.len;
        at = next_token(at);
        if (in_object) {
            at = *at == '"' ? scan_string(at + 1, node++) : NULL;
            at = at ? next_token(at) : NULL;
            if (!at || *at != ':')
                return NULL;
            at = next_token(at + 1);
        }
        parser->nodes.len = (size_t)(node - nodes) + 1;
        if (*at == '{' || *at == '[') {
            parser->too_deep = ++depth > DEEPEST_NESTING;
            if (parser->too_deep)
                return NULL;
            in_object = *at == '{';
            *node = (struct json){.at = at, .span = open, .type = in_object ? JSON_OBJECT : JSON_ARRAY};
            open = (uint32_t)(node - nodes);
            at = next_token(at + 1);
            if (*at != (in_object ? '}' : ']'))
                continue;
        } else {
            at = *at == '"' ? scan_string(at + 1, node) : scan_scalar(at, node);
            if (!at)
                return NULL;
        }
        while (depth && *(at = next_token(at)) != ',') {
            if (*at++ != (in_object ? '}' : ']'))
                return NULL;
            struct json *closed = nodes + open;
            uint32_t outer = closed->span;
            closed->span = (uint32_t)parser->nodes.len - open;
            closed->len = (uint32_t)(at - closed->at);
            open = outer;
            in_object = --depth && nodes[open].type == JSON_OBJECT;
        }
        at += depth != 0;
    } while (depth);
    return at;
}

KERNEL ALWAYS_INLINE bool literal_matches(const char *at, const char *literal, size_t len)
{
    for (; len > VECTOR_BYTES; len -= VECTOR_BYTES, at += VECTOR_BYTES, literal += VECTOR_BYTES)
        if (first_difference(at, literal) != VECTOR_BYTES)
            return false;
    return first_difference(at, literal) >= len;
}

KERNEL ALWAYS_INLINE const char *match_integer(const char *at, int64_t *value)
{
    unsigned count = read_digits(at, value);
    if (count && count < 16)
        return at + count;
    const char *end = skip_digits(at + (*at == '-'));
    *value = end ? str_to_int(str_between(at, end)) : NONE;
    return *value == NONE ? NULL : end;
}

KERNEL static const char *match(const struct json_pattern *pattern, const char *at, union json_capture *captures,
                                struct json_parser *parser)
{
    const char *literal = pattern->literals.at;
    for (const struct json_step *step = pattern->steps.at;; step++) {

        if (UNLIKELY(!literal_matches(at, literal, step->literal_bytes)))
            return NULL;
        at += step->literal_bytes;
        literal += step->literal_bytes;
        union json_capture *capture = &captures[step->slot];
        if (step->hole == HOLE_INTEGER) {
            at = match_integer(at, &capture->number);
        } else if (step->hole == HOLE_END) {
            return at;
        } else if (step->hole == HOLE_TEXT) {
            capture->text = str_between(at, skip_plain_text(at));
            at += capture->text.len;
        } else if (step->hole == HOLE_BOOLEAN) {
            capture->number = memcmp(at, "true", 4) == 0;
            at = capture->number ? at + 4 : memcmp(at, "false", 5) == 0 ? at + 5 : NULL;
        } else {
            capture->text.at = at;
            parser->nodes.len = 0;
            at = memcmp(at, "[]", 2) == 0 ? at + 2 : scan(parser, at);
        }
        if (UNLIKELY(!at))
            return NULL;
    }
}

KERNEL static size_t match_run(struct json_run *run, struct json_run_item *items, size_t room)
{
    struct json_link *link = run->last;
    const char *end = run->end;
    size_t count = 0;
    for (struct json_link *next; count < room && *end == ',' && (next = link->next) && next->two_integers;
         link = next) {
        const struct json_step *steps = next->pattern.steps.at;
        const char *literal = next->pattern.literals.at, *at = next_token(end + 1);
        int64_t values[2];

        for (int i = 0; i < 2; i++) {
            if (!literal_matches(at, literal, steps[i].literal_bytes) ||
                !(at = match_integer(at + steps[i].literal_bytes, &values[i])))
                goto stop;
            literal += steps[i].literal_bytes;
        }
        if (!literal_matches(at, literal, steps[2].literal_bytes))
            break;
        end = at + steps[2].literal_bytes;
        items[count++] = (struct json_run_item){next, values[0]};
    }
stop:
    *run = (struct json_run){link, end};
    return count;
}
