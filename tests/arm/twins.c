/* usage: twins KERNELS < LOG. Compares those kernels with the portable ones on each line, whole and with a wrong
 * byte. It needs no library, so it is easy to cross-compile. */
#include "json/pattern.h"

#include <stdio.h>

enum { SLOTS = 64, VARIANTS = 12 };

struct twins {
    struct json_parser parsers[2];
    struct json_link link;
    int passed, failed;
};

static bool same_trees(struct twins *twins, struct str line)
{
    const struct json *a = json_parse_line(&twins->parsers[0], line), *b = json_parse_line(&twins->parsers[1], line);
    for (uint32_t i = 0; a && b && i < a->span; i++)
        if (a[i].at != b[i].at || a[i].len != b[i].len || a[i].span != b[i].span || a[i].type != b[i].type ||
            a[i].encoded != b[i].encoded)
            return false;
    return !a == !b;
}

/* Makes holes of the first `most` integers, and unless that is 2, of the first plain strings too. */
static void learn(struct twins *twins, struct str line, unsigned most)
{
    const struct json *tree = json_parse_line(&twins->parsers[0], line);
    unsigned holes = 0;
    json_pattern_begin(&twins->link.pattern, twins->parsers[0].arena, line.at);
    for (uint32_t i = 0; tree && i < tree->span && holes < most; i++) {
        if (tree[i].type == JSON_NUMBER && str_to_int((struct str){tree[i].at, tree[i].len}) != NONE)
            json_pattern_hole(&twins->link.pattern, &tree[i], HOLE_INTEGER, holes++);
        else if (most != 2 && tree[i].type == JSON_STRING && !tree[i].encoded && i % 3 == 0)
            json_pattern_hole(&twins->link.pattern, &tree[i], HOLE_TEXT, holes++);
    }
    json_pattern_end(&twins->link.pattern, str_end(line));
    twins->link.two_integers = most == 2 && holes == 2;
    twins->link.next = &twins->link;
}

/* The line has a comma before it. */
static bool same_matches(struct twins *twins, struct str line, bool must_match)
{
    union json_capture captures[2][SLOTS];
    struct json_run_item items[2] = {{0}};
    const char *ends[2];
    memset(captures, 0, sizeof captures);
    for (int i = 0; i < 2; i++) {
        ends[i] = json_match(&twins->link.pattern, line.at, captures[i], &twins->parsers[i]);
        twins->parsers[i].kernels->match_run(&(struct json_run){&twins->link, line.at - 1}, &items[i], 1);
    }
    for (int slot = 0; slot < SLOTS; slot++)
        if (captures[0][slot].number != captures[1][slot].number ||
            captures[0][slot].text.len != captures[1][slot].text.len)
            return false;
    return ends[0] == ends[1] && items[0].link == items[1].link && items[0].first_integer == items[1].first_integer &&
           (!must_match || (ends[0] && !items[0].link == !twins->link.two_integers));
}

static void check_line(struct twins *twins, struct buf *text)
{
    struct str line = {text->at + 1, text->len - 1};
    buf_repeat(text, '\n', 1 + JSON_PADDING);
    line.at = text->at + 1;
    bool same = true;
    for (size_t variant = 0; variant < VARIANTS; variant++) {
        learn(twins, line, variant % 2 ? 2 : SLOTS);
        same = same && same_trees(twins, line) && same_matches(twins, line, true);
        char *place = text->at + 1 + (variant * 7919 + (size_t)twins->passed) % line.len, right = *place;
        *place = "\"\\7\x01\xC3 "[variant / 2];
        same = same && same_trees(twins, line) && same_matches(twins, line, false);
        *place = right;
    }
    *(same ? &twins->passed : &twins->failed) += 1;
}

static bool check_all(void *name, struct error *err)
{
    struct arena arena = {0};
    struct twins twins = {{{&arena, json_kernels_find("portable")}, {&arena, json_kernels_find(name)}}};
    struct buf text = {.arena = &arena};
    buf_char(&text, ',');
    for (int c; twins.parsers[1].kernels && (c = getchar()) != EOF;) {
        if (c != '\n') {
            buf_char(&text, (char)c);
        } else {
            check_line(&twins, &text);
            text.len = 1;
        }
    }
    arena_release(&arena);
    printf("%s: %d passed, %d failed\n", (const char *)name, twins.passed, twins.failed);
    return (twins.passed && !twins.failed) || fail(err, "the kernels differ, or this CPU lacks them");
}

int main(int argc, char **argv)
{
    struct error err = {"usage: twins KERNELS < LOG"};
    if (argc == 2 && guard(check_all, argv[1], &err))
        return 0;
    fprintf(stderr, "%s\n", err.message);
    return 1;
}
