#include "base/spread.h"

#include "base/vec.h"

/* Moves the values below `limit` to the front and counts them. It has no branch that depends on the data. */
static size_t partition(int64_t *values, size_t count, int64_t limit)
{
    size_t below = 0;
    for (size_t i = 0; i < count; i++) {
        int64_t value = values[i];
        values[i] = values[below];
        values[below] = value;
        below += value < limit;
    }
    return below;
}

int64_t select_rank(int64_t *values, size_t count, size_t rank)
{
    /* Pivots are drawn by a fixed generator, so that no natural order of the values is a slow one. */
    for (uint64_t state = count; count > 1;) {
        state = state * 6364136223846793005U + 1442695040888963407U;
        int64_t a = values[(state >> 32) * count >> 32], b = values[count / 2], c = values[count - 1];
        int64_t pivot = MAX(MIN(a, b), MIN(MAX(a, b), c));
        size_t below = partition(values, count, pivot);
        if (rank < below) {
            count = below;
            continue;
        }
        if (!below) { /* the pivot is the least value: set aside all its copies */
            below = pivot == INT64_MAX ? count : partition(values, count, pivot + 1);
            if (rank < below)
                return pivot;
        }
        values += below;
        count -= below;
        rank -= below;
    }
    return values[0];
}

struct spread spread_of(int64_t *values, size_t count)
{
    if (!count)
        return (struct spread){0};
    struct spread spread = {values[0], values[0], values[0], 0};
    for (size_t i = 0; i < count; i++) {
        spread.min = MIN(spread.min, values[i]);
        spread.max = MAX(spread.max, values[i]);
        spread.total += values[i];
    }
    if (spread.min == spread.max)
        return spread;
    spread.median = select_rank(values, count, count / 2);
    if (count % 2 == 0) {
        int64_t lower = spread.min;
        for (size_t i = 0; i < count / 2; i++)
            lower = MAX(lower, values[i]);
        __extension__ __int128 sum = (__int128)lower + spread.median;
        spread.median = (int64_t)(sum / 2);
    }
    return spread;
}

static int compare_doubles(const void *a, const void *b)
{
    return ORDER(*(const double *)a, *(const double *)b);
}

double quantile_of(double *values, size_t count, double share)
{
    sort_items(values, count, sizeof *values, compare_doubles);
    double place = share * (double)(count - 1);
    size_t below = (size_t)place;
    return below + 1 < count ? values[below] + (place - (double)below) * (values[below + 1] - values[below])
                             : values[below];
}
