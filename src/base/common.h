/* What every file needs: fixed-width types, the missing value and a few macros. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* A number that the log does not give. Missing is never zero. */
#define NONE INT64_MIN
/* The same for an index into a vector. */
#define NO_INDEX UINT32_MAX

#define KIB ((int64_t)1 << 10)
#define MIB ((int64_t)1 << 20)
#define GIB ((int64_t)1 << 30)
#define NS_PER_MS 1000000

/* Limits on a line of a log. A plan takes two levels of nesting for each node. */
#define LONGEST_LINE_BYTES (512 * MIB)
#define DEEPEST_NESTING 100000

#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))
#define MIN(a, b) ((a) < (b) ? (a) : (b))
#define MAX(a, b) ((a) > (b) ? (a) : (b))
/* -1, 0 or 1, for comparators. */
#define ORDER(a, b) (((a) > (b)) - ((a) < (b)))

#define PRINTF_LIKE(format_at, first_at) __attribute__((format(printf, format_at, first_at)))
#define ALWAYS_INLINE static inline __attribute__((always_inline))
#define UNLIKELY(condition) __builtin_expect(!!(condition), 0)

static inline int64_t or_else(int64_t value, int64_t fallback)
{
    return value == NONE ? fallback : value;
}

/* The time from start to end: NONE unless both are known, and never negative. */
static inline int64_t elapsed(int64_t start, int64_t end)
{
    return start == NONE || end == NONE ? NONE : MAX(0, end - start);
}
