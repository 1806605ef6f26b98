/* libFuzzer's entry. FUZZ_TARGET names the target. */
#include "fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);
size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t room, unsigned seed);
size_t LLVMFuzzerMutate(uint8_t *data, size_t size, size_t room);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    MUST(fuzz_run(getenv("FUZZ_TARGET"), (struct str){(const char *)data, size}));
    return 0;
}

/* Replaces part of the input with a text, which may lie within it. */
static size_t replace(struct str input, size_t room, struct str old, struct str new)
{
    if (input.len - old.len + new.len > room)
        return input.len;
    char *copy = memcpy(malloc(new.len + 1), new.at, new.len), *at = (char *)old.at;
    memmove(at + new.len, old.at + old.len, (size_t)(input.at + input.len - old.at) - old.len);
    memcpy(at, copy, new.len);
    free(copy);
    return input.len - old.len + new.len;
}

/* What follows the next `mark` from a random place, up to one of `ends`. */
static struct str some_piece(struct str input, unsigned *seed, const char *mark, const char *ends)
{
    struct str rest = str_after(str_skip(input, (size_t)rand_r(seed) % input.len), mark), piece = {input.at, 0};
    if (rest.len)
        str_split(&rest, ends, &piece);
    return piece;
}

/* Changing bytes mostly breaks JSON, so events also have whole values and lines changed. */
size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t room, unsigned seed)
{
    static const char *const values[] = {"0",
                                         "1",
                                         "2",
                                         "-1",
                                         "null",
                                         "true",
                                         "\"\"",
                                         "\"0\"",
                                         "[]",
                                         "{}",
                                         "1e308",
                                         "2147483647",
                                         "4294967296",
                                         "9223372036854775807",
                                         "-9223372036854775807",
                                         "4611686018427387904",
                                         "\"9223372036854775807\"",
                                         "\"\\u001b<\""};
    struct str input = {(const char *)data, size};
    if (!str_starts(input, "{\"") || rand_r(&seed) % 3 == 0)
        return LLVMFuzzerMutate(data, size, room);
    struct str value = some_piece(input, &seed, "\":", ",}"), line = some_piece(input, &seed, "\n", "\n");
    switch (rand_r(&seed) % 6) {
    case 0:
        return replace(input, room, line, STR(""));
    case 1:
        return replace(input, room, line, some_piece(input, &seed, "\n", "\n"));
    case 2:
        return replace(input, room, value, some_piece(input, &seed, "\":", ",}"));
    default:
        return replace(input, room, value, str_of(values[(size_t)rand_r(&seed) % COUNT_OF(values)]));
    }
}
