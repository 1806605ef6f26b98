#include "json/json.h"

#include "base/number.h"
#include "base/utf8.h"

#include <math.h>

const struct json *json_parse_value(struct json_parser *parser, const char *text, const char **end)
{
    parser->nodes.len = 0;
    parser->too_deep = false;
    *end = parser->kernels->scan(parser, text);
    return *end ? parser->nodes.at : NULL;
}

const struct json *json_parse_line(struct json_parser *parser, struct str line)
{
    const char *end;
    const struct json *value = json_parse_value(parser, line.at, &end);
    return value && json_skip_blanks(end) >= str_end(line) ? value : NULL;
}

/* The unit that `\uXXXX` at the start of the text names, or NO_INDEX. */
static uint32_t escaped_unit(struct str text)
{
    if (text.len < 6 || !str_starts(text, "\\u"))
        return NO_INDEX;
    uint32_t unit = 0;
    for (int i = 2; i < 6; i++) {
        char c = to_lower(text.at[i]);
        if (!is_digit(c) && (c < 'a' || c > 'f'))
            return NO_INDEX;
        unit = unit << 4 | (uint32_t)(is_digit(c) ? c - '0' : c - 'a' + 10);
    }
    return unit;
}

/* Takes one character off a string's raw text. */
static uint32_t take_character(struct str *raw)
{
    static const char letters[] = "\"\\/bfnrt", meanings[] = "\"\\/\b\f\n\r\t";
    if (*raw->at == '\\' && raw->len >= 2 && is_one_of(raw->at[1], letters)) {
        char meaning = meanings[strchr(letters, raw->at[1]) - letters];
        *raw = str_skip(*raw, 2);
        return (uint8_t)meaning;
    }
    uint32_t unit = escaped_unit(*raw);
    if (unit == NO_INDEX)
        return utf8_take(raw);
    *raw = str_skip(*raw, 6);
    uint32_t low = escaped_unit(*raw);
    if (!is_high_surrogate(unit) || !is_low_surrogate(low))
        return unit;
    *raw = str_skip(*raw, 6);
    return join_surrogates(unit, low);
}

bool json_encoded_equals(const struct json *string, struct str ascii)
{
    struct str raw = {string->at, string->len};
    EACH (c, ascii)
        if (!raw.len || take_character(&raw) != (uint8_t)*c)
            return false;
    return !raw.len;
}

double json_double(const struct json *value)
{
    return json_is(value, JSON_NUMBER) ? str_to_double((struct str){value->at, value->len}) : NAN;
}

int64_t json_int(const struct json *value)
{
    if (!json_is(value, JSON_NUMBER))
        return NONE;
    int64_t plain = str_to_int((struct str){value->at, value->len});
    if (plain != NONE)
        return plain;
    double real = json_double(value);
    return fabs(real) < 0x1p63 && real == floor(real) ? truncated(real) : NONE;
}

struct str json_text(struct arena *arena, const struct json *value)
{
    if (!value || value->type == JSON_NULL || value->type >= JSON_ARRAY)
        return NO_STR;
    struct str raw = {value->at, value->len};
    if (!value->encoded)
        return raw;
    struct buf text = {.arena = arena};
    buf_room(&text, raw.len);
    while (raw.len) {
        const char *escape = memchr(raw.at, '\\', raw.len);
        struct str run = escape ? str_between(raw.at, escape) : raw;
        buf_repaired(&text, run);
        raw = str_skip(raw, run.len);
        if (raw.len)
            buf_codepoint(&text, take_character(&raw));
    }
    return buf_str(&text);
}
