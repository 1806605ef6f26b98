/* Registered strings and domain names. Python's `nvtx` registers every message, so both tables have a limit. */
#include "recorder.h"

#include <string.h>

#define OVERFLOW_TEXT "(too many names)"

enum { POOL_BYTES = 8 << 20 };

/* An id is a slot of the hash table. Slot 0 is unused, and the last is for the overflow. */
static struct name *_Atomic name_slots[NAME_IDS], *_Atomic domain_slots[DOMAIN_IDS];
static const struct {
    struct name *_Atomic *slots;
    uint32_t ids;
} tables[] = {[NAMES] = {name_slots, NAME_IDS}, [DOMAINS] = {domain_slots, DOMAIN_IDS}};

static _Alignas(struct name) char pool[POOL_BYTES];
static _Atomic size_t pool_used;
static _Atomic uint32_t counts[2];
static _Atomic uint64_t refused;

static struct name *name_new(const char *text, size_t bytes, size_t limit)
{
    size_t room = (sizeof(struct name) + bytes + 1 + 7) & ~(size_t)7, offset = pool_used;
    do {
        if (offset + room > limit)
            return NULL;
    } while (!atomic_compare_exchange_weak(&pool_used, &offset, offset + room));
    struct name *name = (struct name *)(pool + offset);
    name->bytes = (uint16_t)bytes;
    memcpy(name->text, text, bytes);
    return name;
}

static uint32_t overflow_id(enum name_table table)
{
    uint32_t id = tables[table].ids - 1;
    struct name *none = NULL;
    if (!tables[table].slots[id])
        atomic_compare_exchange_strong(&tables[table].slots[id], &none,
                                       name_new(OVERFLOW_TEXT, strlen(OVERFLOW_TEXT), POOL_BYTES));
    refused++;
    return id;
}

uint32_t name_intern(enum name_table table, const char *text, size_t bytes)
{
    uint32_t hash = 2166136261U, usable = tables[table].ids - 2;
    for (size_t i = 0; i < bytes; i++)
        hash = (hash ^ (uint8_t)text[i]) * 16777619U;
    for (uint32_t probe = 0; probe < usable; probe++) {
        uint32_t id = 1 + (hash % usable + probe) % usable;
        struct name *found = tables[table].slots[id];
        if (!found) {
            struct name *fresh = counts[table] < usable / 4 * 3 ? name_new(text, bytes, POOL_BYTES - 4096) : NULL;
            if (!fresh)
                break;
            if (atomic_compare_exchange_strong(&tables[table].slots[id], &found, fresh)) {
                counts[table]++;
                return id;
            }
        }
        if (found->bytes == bytes && memcmp(found->text, text, bytes) == 0)
            return id;
    }
    return overflow_id(table);
}

struct name *name_of(enum name_table table, uintptr_t id)
{
    return id < tables[table].ids ? tables[table].slots[id] : NULL;
}

uint64_t names_take_refused(void)
{
    return atomic_exchange(&refused, 0);
}
