#include "analysis/tables.h"

#include "base/utf8.h"

#define AS_POINTER(id) &id##_table,
const struct table *const profile_tables[] = {PROFILE_TABLES(AS_POINTER) NULL};

const struct table *profile_table_find(struct str name)
{
    const struct table *const *table = profile_tables;
    while (*table && !str_is(name, (*table)->name))
        table++;
    return *table;
}

struct str safe_file_name(struct arena *arena, struct str name)
{
    enum { LONGEST_NAME = 200 };
    struct buf safe = {.arena = arena};
    while (name.len && safe.len < LONGEST_NAME) {
        uint32_t c = utf8_take(&name);
        bool allowed = is_letter((int)c) || is_digit((int)c) || c == '-' || (c == '.' && safe.len);
        buf_char(&safe, (char)(allowed ? c : '_'));
    }
    return safe.len ? buf_str(&safe) : STR("_");
}
