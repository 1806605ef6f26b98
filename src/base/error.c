#include "base/error.h"

#include <assert.h>
#include <errno.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

/* Points into this thread's own stack, so threads share nothing through it. */
static _Thread_local jmp_buf *innermost_guard;

bool fail(struct error *err, const char *format, ...)
{
    struct error fresh; /* an argument may be the old message */
    va_list args;
    va_start(args, format);
    vsnprintf(fresh.message, sizeof fresh.message, format, args);
    va_end(args);
    *err = fresh;
    return false;
}

bool fail_errno(struct error *err, const char *format, ...)
{
    const char *cause = strerror(errno);
    va_list args;
    va_start(args, format);
    vsnprintf(err->message, sizeof err->message, format, args);
    va_end(args);
    return fail(err, "%s: %s", err->message, cause);
}

bool guard(bool (*work)(void *context, struct error *err), void *context, struct error *err)
{
    jmp_buf here, *outer = innermost_guard;
    if (setjmp(here)) {
        innermost_guard = outer;
        return fail(err, "out of memory");
    }
    innermost_guard = &here;
    bool ok = work(context, err);
    innermost_guard = outer;
    return ok;
}

void out_of_memory(void)
{
    assert(innermost_guard);
    longjmp(*innermost_guard, 1);
}
