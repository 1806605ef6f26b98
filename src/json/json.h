/* The general scanner: any spelling of JSON into a flat tree that borrows the text.
 *
 * Text must be followed by a line feed or NUL, and then by JSON_PADDING readable bytes, so that vector loads need no
 * bounds check. Strings are decoded only when asked for. Beyond the standard it takes NaN and Infinity, leading
 * zeros, and anything but a line break inside a string, since a slip there should not cost an event. */
#pragma once

#include "base/buf.h"
#include "json/kernels.h"

#define JSON_PADDING 64

enum json_type { JSON_NULL, JSON_FALSE, JSON_TRUE, JSON_NUMBER, JSON_STRING, JSON_ARRAY, JSON_OBJECT };

/* A value, followed in memory by all that it holds. An object holds a key, its value, the next key and so on. */
struct json {
    const char *at; /* its text; for a string, what lies between the quotes */
    uint32_t len;
    uint32_t span; /* this node and those inside it */
    uint8_t type;
    bool encoded; /* a string with an escape or a byte beyond ASCII */
};

/* Reusable working memory. Set `arena` and `kernels`; zero the rest. */
struct json_parser {
    struct arena *arena;
    const struct json_kernels *kernels;
    VEC(struct json) nodes;
    bool too_deep; /* why the last parse failed, if it did */
};

/* Parses the value at `text`, after any blanks, and sets *end behind it. NULL if it is not JSON. The tree lasts until
 * the parser's next parse. */
const struct json *json_parse_value(struct json_parser *parser, const char *text, const char **end);
/* The same for a line that must hold nothing else. */
const struct json *json_parse_line(struct json_parser *parser, struct str line);

/* Every accessor takes NULL or a value of another type, and then gives NULL, NONE, NAN, false or an absent string. */

static inline bool json_is(const struct json *value, enum json_type type)
{
    return value && value->type == type;
}

/* Loop over an array's items, or an object's keys; a key's value is `key + 1`. */
#define EACH_ITEM(item, array) \
    for (const struct json *item##_in = (array), *item = json_first(item##_in, JSON_ARRAY); \
         item && item < item##_in + item##_in->span; item += item->span)
#define EACH_KEY(key, object) \
    for (const struct json *key##_in = (object), *key = json_first(key##_in, JSON_OBJECT); \
         key && key < key##_in + key##_in->span; key += 1 + key[1].span)

static inline const struct json *json_first(const struct json *container, enum json_type type)
{
    return json_is(container, type) ? container + 1 : NULL;
}

bool json_encoded_equals(const struct json *string, struct str ascii);

/* Whether the value is this ASCII string, however it is spelled. */
ALWAYS_INLINE bool json_equals(const struct json *value, struct str ascii)
{
    return json_is(value, JSON_STRING) &&
           (value->encoded ? json_encoded_equals(value, ascii) : str_equal((struct str){value->at, value->len}, ascii));
}

ALWAYS_INLINE const struct json *json_get(const struct json *object, const char *name)
{
    EACH_KEY (key, object)
        if (json_equals(key, str_of(name)))
            return key + 1;
    return NULL;
}

/* A number that is whole, however it is written: 12, 12.0 or 1.2e1. */
int64_t json_int(const struct json *value);
double json_double(const struct json *value);
/* A string as valid UTF-8, or the text of a number or boolean. Borrows the input unless it needs decoding. */
struct str json_text(struct arena *arena, const struct json *value);

ALWAYS_INLINE int64_t json_get_int(const struct json *object, const char *name)
{
    return json_int(json_get(object, name));
}

static inline const char *json_skip_blanks(const char *at)
{
    while (*at == ' ' || *at == '\t' || *at == '\r')
        at++;
    return at;
}
