/* Plain C, eight bytes at a time. */
#include "json/pattern.h"

#define KERNEL
#define VECTOR_BYTES 8

ALWAYS_INLINE uint64_t load_word(const char *at)
{
    uint64_t word;
    memcpy(&word, at, sizeof word);
    return word;
}

ALWAYS_INLINE unsigned first_set_byte(uint64_t bits)
{
    return bits ? (unsigned)__builtin_ctzll(bits) / 8 : VECTOR_BYTES;
}

ALWAYS_INLINE unsigned first_difference(const char *a, const char *b)
{
    return first_set_byte(load_word(a) ^ load_word(b));
}

ALWAYS_INLINE unsigned first_special(const char *at)
{
    /* A subtraction borrows from a zero byte; it can also mark later bytes, but only the first mark is read. */
    const uint64_t ones = 0x0101010101010101, word = load_word(at);
    uint64_t marks = ((word ^ ones * '"') - ones) | ((word ^ ones * '\\') - ones) | (word - ones * ' ') | word;
    return first_set_byte(marks & ones * 0x80);
}

#include "json/digits_portable.h"
#include "json/kernel_loops.h"

const struct json_kernels *json_kernels_portable(void)
{
    static const struct json_kernels kernels = {"portable", scan, match, match_run};
    return &kernels;
}
