/* NVTX's injection protocol. The few types of its stable ABI are declared here, so that the recorder builds without
 * NVIDIA's headers; the tests call it through them. Handles are our own small integers. */
#include "events.h"

#include <wchar.h>

enum { MESSAGE_ASCII = 1, MESSAGE_WIDE, MESSAGE_REGISTERED };
enum { CALLBACK_TABLE = 1, CORE_MODULE = 1, DOMAIN_MODULE = 5 };

struct attributes {
    uint16_t version, size;
    uint32_t category, colour_type, colour, payload_type, reserved;
    uint64_t payload;
    int32_t message_type;
    const void *message;
};

typedef void (*any_function)(void);

struct callback_table {
    size_t size;
    int (*get_module)(int module, any_function ***slots, unsigned *count);
};

/* Room for a wide text as UTF-8. */
struct narrow {
    char text[LONGEST_NAME_BYTES + 1];
};

static const char *narrowed(struct narrow *room, const wchar_t *wide)
{
    size_t bytes = 0;
    for (; wide && *wide && bytes + 4 < sizeof room->text; wide++) {
        uint32_t c = (uint32_t)*wide <= 0x10FFFF ? (uint32_t)*wide : 0xFFFD;
        int more = (c > 0x7F) + (c > 0x7FF) + (c > 0xFFFF);
        room->text[bytes++] = (char)((more ? 0xFF80U >> more : 0) | c >> 6 * more);
        while (more--)
            room->text[bytes++] = (char)(0x80 | (c >> 6 * more & 0x3F));
    }
    room->text[bytes] = '\0';
    return room->text;
}

static struct message message_of(struct narrow *room, const struct attributes *attributes)
{
    switch (attributes && attributes->size >= sizeof *attributes ? attributes->message_type : 0) {
    case MESSAGE_ASCII:
        return (struct message){.text = attributes->message};
    case MESSAGE_WIDE:
        return (struct message){.text = narrowed(room, attributes->message)};
    case MESSAGE_REGISTERED:
        return (struct message){.id = (uintptr_t)attributes->message};
    default:
        return (struct message){0};
    }
}

/* An event has four forms: with attributes in a domain, and in the default one with attributes, a text or a wide one.
 * A mark gives no result, and its caller ignores the one made up here. */
#define EVENT_FORMS(name, type, call) \
    static type name##_in(uintptr_t domain, const struct attributes *attributes) \
    { \
        struct narrow room; \
        return call(domain, message_of(&room, attributes)); \
    } \
    static type name##_attributes(const struct attributes *attributes) \
    { \
        return name##_in(0, attributes); \
    } \
    static type name##_text(const char *text) \
    { \
        return call(0, (struct message){.text = text}); \
    } \
    static type name##_wide(const wchar_t *wide) \
    { \
        struct narrow room; \
        return name##_text(narrowed(&room, wide)); \
    }

static int mark(uintptr_t domain, struct message message)
{
    event_mark(domain, message);
    return 0;
}

EVENT_FORMS(mark, int, mark)
EVENT_FORMS(start, uint64_t, event_start)
EVENT_FORMS(push, int, event_push)

static int pop(void)
{
    return event_pop(0);
}

static void end(uint64_t range)
{
    event_end((uint32_t)range);
}

static void end_in(uintptr_t domain, uint64_t range)
{
    (void)domain;
    end(range);
}

static void name_thread_wide(uint32_t tid, const wchar_t *name)
{
    struct narrow room;
    event_thread_name(tid, narrowed(&room, name));
}

static uintptr_t register_text(uintptr_t domain, const char *text)
{
    (void)domain;
    return event_register(NAMES, text);
}

static uintptr_t register_wide(uintptr_t domain, const wchar_t *text)
{
    struct narrow room;
    return register_text(domain, narrowed(&room, text));
}

static uintptr_t create_domain(const char *name)
{
    return event_register(DOMAINS, name);
}

static uintptr_t create_domain_wide(const wchar_t *name)
{
    struct narrow room;
    return create_domain(narrowed(&room, name));
}

/* By callback id. NVTX makes the slots that are left alone do nothing. */
enum { CALLBACK_IDS = 16 };
#define AT(id, function) [id] = (any_function)(function)
static const any_function core_callbacks[CALLBACK_IDS] = {
    AT(1, mark_attributes),  AT(2, mark_text),  AT(3, mark_wide), AT(4, start_attributes),
    AT(5, start_text),       AT(6, start_wide), AT(7, end),       AT(8, push_attributes),
    AT(9, push_text),        AT(10, push_wide), AT(11, pop),      AT(14, event_thread_name),
    AT(15, name_thread_wide)};
static const any_function domain_callbacks[CALLBACK_IDS] = {
    AT(1, mark_in),        AT(2, start_in),       AT(3, end_in),
    AT(4, push_in),        AT(5, event_pop),      AT(10, register_text),
    AT(11, register_wide), AT(12, create_domain), AT(13, create_domain_wide)};

static bool patch(const struct callback_table *table, int module, const any_function *callbacks)
{
    any_function **slots = NULL;
    unsigned count = 0;
    if (!table->get_module(module, &slots, &count) || !slots)
        return false;
    for (unsigned id = 0; id < count && id < CALLBACK_IDS; id++)
        if (callbacks[id] && slots[id])
            *slots[id] = callbacks[id];
    return true;
}

__attribute__((visibility("default"))) int InitializeInjectionNvtx2(const void *(*get_table)(uint32_t id));

/* Each library with NVTX in it calls this once, perhaps while others do. */
int InitializeInjectionNvtx2(const void *(*get_table)(uint32_t id))
{
    const struct callback_table *table = get_table(CALLBACK_TABLE);
    if (!table || table->size < sizeof *table || !events_attach() || !patch(table, CORE_MODULE, core_callbacks))
        return 0;
    patch(table, DOMAIN_MODULE, domain_callbacks);
    return 1;
}
