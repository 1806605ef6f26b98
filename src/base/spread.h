/* The min, median, max and total of a list, in linear time. */
#pragma once

#include "base/common.h"

struct spread {
    int64_t min, median, max, total;
};

/* Reorders the values. An even count's median is the mean of the middle two, cut toward zero. No values give zeros. */
struct spread spread_of(int64_t *values, size_t count);

/* The value that would stand at `rank` after sorting. Reorders so that no earlier value is larger. */
int64_t select_rank(int64_t *values, size_t count, size_t rank);

/* The value at that share, from 0 to 1, of the way through the sorted values, between two of them if need be. Sorts
 * them; there must be at least one. */
double quantile_of(double *values, size_t count, double share);
