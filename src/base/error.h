/* Errors. A function that can fail returns false (or NULL) and fills the caller's error with a sentence for the
 * user. Running out of memory is the exception: it unwinds to the nearest guard(). That is safe because arenas own
 * all memory and handles, and it spares every other line a check. */
#pragma once

#include "base/common.h"

struct error {
    char message[1024];
};

/* Both return false, so that `return fail(...)` ends a function. fail_errno appends the text of errno. */
bool fail(struct error *err, const char *format, ...) PRINTF_LIKE(2, 3);
bool fail_errno(struct error *err, const char *format, ...) PRINTF_LIKE(2, 3);

/* Runs work and returns its result, or false with "out of memory" if an allocation fails inside it. Guards nest,
 * and belong to the calling thread. Hold no lock across an allocation unless a guard lies inside the lock. */
bool guard(bool (*work)(void *context, struct error *err), void *context, struct error *err);

/* Unwinds to the nearest guard. */
_Noreturn void out_of_memory(void);

/* For what another library allocated. */
static inline void *must_exist(void *allocated)
{
    if (!allocated)
        out_of_memory();
    return allocated;
}
