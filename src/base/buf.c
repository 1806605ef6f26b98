#include "base/buf.h"

#include <stdio.h>

void buf_repeat(struct buf *buf, char c, size_t count)
{
    memset(buf_room(buf, count), c, count);
    buf->len += count;
}

void buf_int(struct buf *buf, int64_t value)
{
    enum { LONGEST = 20 };
    char digits[2 * LONGEST], *first = digits + LONGEST;
    uint64_t rest = value < 0 ? 0 - (uint64_t)value : (uint64_t)value;
    do
        *--first = (char)('0' + rest % 10);
    while (rest /= 10);
    if (value < 0)
        *--first = '-';
    memcpy(buf_room(buf, LONGEST), first, LONGEST); /* a fixed size needs no call */
    buf->len += (size_t)(digits + LONGEST - first);
}

void buf_ints(struct buf *buf, int_vec values, char separator)
{
    EACH (value, values) {
        if (value != values.at)
            buf_char(buf, separator);
        buf_int(buf, *value);
    }
}

void buf_vformat(struct buf *buf, const char *format, va_list args)
{
    char small[256];
    va_list again;
    va_copy(again, args);
    int printed = vsnprintf(small, sizeof small, format, again);
    va_end(again);
    size_t len = (size_t)MAX(printed, 0);
    char *room = buf_room(buf, len);
    if (len < sizeof small)
        memcpy(room, small, len);
    else
        vsnprintf(room, len + 1, format, args);
    buf->len += len;
}

void buf_format(struct buf *buf, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    buf_vformat(buf, format, args);
    va_end(args);
}

void buf_free(struct buf *buf)
{
    arena_resize(buf->arena, buf->at, buf->cap, 0);
    *buf = (struct buf){.arena = buf->arena};
}
