#include "unit.h"

#include "json/pattern.h"

#include <stdlib.h>

static const char *const kernel_names[] = {"portable", "avx2", "neon"};

#define EACH_PARSER(parser) \
    EACH_OF (name, kernel_names) \
        for (struct json_parser parser = {*state, json_kernels_find(*name)}; parser.kernels; parser.kernels = NULL)

static void free_text(void *memory)
{
    free(*(char **)memory);
}

/* With exactly the promised padding, so that AddressSanitizer sees any read past it. */
static struct str padded(struct arena *arena, struct str text)
{
    char **copy = arena_owned(arena, sizeof *copy, free_text);
    *copy = must_exist(malloc(text.len + 1 + JSON_PADDING));
    memset(*copy, '"', text.len + 1 + JSON_PADDING);
    memcpy(*copy, text.at, text.len);
    (*copy)[text.len] = '\n';
    return (struct str){*copy, text.len};
}

static void grammar(void **state)
{
    static const char *const good[] = {"{}", " [ ] ", "{\"a\":[1,-2.5e+3,{\"b\":null}],\"\":true}", "\"\\\"\"",
                                       "[NaN,-Infinity]"};
    static const char *const bad[] = {"",      "{",  "[1,]", "{\"a\"}", "{\"a\":1,}", "[1}",   "\"a",
                                      "\"a\\", "1.", "-",    "tru",     "{} {}",      "{1:2}", "[1 2]"};
    EACH_PARSER (parser) {
        EACH_OF (text, good)
            assert_non_null(json_parse_line(&parser, padded(*state, str_of(*text))));
        EACH_OF (text, bad)
            assert_null(json_parse_line(&parser, padded(*state, str_of(*text))));
    }
}

static void escapes_at_every_offset(void **state)
{
    EACH_PARSER (parser) {
        for (int offset = 0; offset < 140; offset++) {
            struct str line = str_format(*state, "[\"%*s\\\"\\uD83D\\uDE80\xC3\xA9\\ud800\xFF\",7.0]", offset, "");
            const struct json *list = json_parse_line(&parser, padded(*state, line));
            assert_non_null(list);
            assert_str(json_text(*state, list + 1),
                       str_format(*state, "%*s\"\xF0\x9F\x9A\x80\xC3\xA9\xEF\xBF\xBD\xEF\xBF\xBD", offset, "").at);
            assert_int_equal(json_int(list + 2), 7);
        }
    }
}

/* Learns {"<key>":0,"t":""} */
static struct json_pattern learned(struct arena *arena, struct json_parser *parser, int key_bytes)
{
    struct json_pattern pattern = {0};
    const struct json *tree =
        json_parse_line(parser, padded(arena, str_format(arena, "{\"%*s\":0,\"t\":\"\"}", key_bytes, "")));
    json_pattern_begin(&pattern, arena, tree->at);
    json_pattern_hole(&pattern, tree + 2, HOLE_INTEGER, 0);
    json_pattern_hole(&pattern, tree + 4, HOLE_TEXT, 1);
    json_pattern_end(&pattern, tree->at + tree->len);
    return pattern;
}

static void patterns_read_numbers_of_every_length(void **state)
{
    EACH_PARSER (parser) {
        struct json_pattern pattern = learned(*state, &parser, 1);
        for (int64_t value = INT64_MAX; value; value /= -3) {
            union json_capture captures[2];
            struct str line = padded(*state, str_format(*state, "{\" \":%" PRId64 ",\"t\":\"host\"}", value));
            assert_ptr_equal(json_match(&pattern, line.at, captures, &parser), str_end(line));
            assert_true(captures[0].number == value);
            assert_str(captures[1].text, "host");
        }
    }
}

static void patterns_refuse_any_wrong_byte_or_early_end(void **state)
{
    EACH_PARSER (parser) {
        for (int key_bytes = 0; key_bytes < 140; key_bytes++) {
            struct json_pattern pattern = learned(*state, &parser, key_bytes);
            struct str line = str_format(*state, "{\"%*s\":123456789,\"t\":\"abc\"}", key_bytes, "");
            union json_capture captures[2];
            assert_non_null(json_match(&pattern, padded(*state, line).at, captures, &parser));
            for (size_t place = 0; place < line.len; place++) {
                char *wrong = (char *)padded(*state, line).at;
                wrong[place] = '\\';
                assert_null(json_match(&pattern, wrong, captures, &parser));
                assert_null(json_match(&pattern, padded(*state, str_first(line, place)).at, captures, &parser));
            }
        }
    }
}

int run_json_tests(void)
{
    const struct CMUnitTest tests[] = {UNIT(grammar), UNIT(escapes_at_every_offset),
                                       UNIT(patterns_read_numbers_of_every_length),
                                       UNIT(patterns_refuse_any_wrong_byte_or_early_end)};
    return cmocka_run_group_tests_name("json", tests, NULL, NULL);
}
