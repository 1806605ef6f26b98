#include "events.h"

#include <dlfcn.h>
#include <errno.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>

#define ALWAYS_INLINE static inline __attribute__((always_inline))

struct thread {
    struct writer writer;
    uint32_t task, open; /* `open` counts pushes in all domains */
    bool busy;           /* a signal handler or a task look-up may call NVTX again */
    bool leave_jvm_alone;
    int depths[DOMAIN_IDS];
};

static _Thread_local struct thread this_thread;
static pthread_key_t thread_key;
static bool attached, may_find_tasks;
static atomic_bool has_runtime; /* a JVM or Python to ask */
static _Atomic uint32_t file_number = 1, last_range;

/* Hides where the pointer came from, or the compiler would call __tls_get_addr again at each use. */
ALWAYS_INLINE struct thread *own_thread(void)
{
    struct thread *thread = &this_thread;
    __asm__("" : "+r"(thread));
    return thread;
}

static void release_thread(void *thread)
{
    writer_release(&((struct thread *)thread)->writer);
}

static void forget_parent(void)
{
    writer_release(&this_thread.writer);
    this_thread = (struct thread){.leave_jvm_alone = true}; /* a JVM does not survive a fork */
    file_forget();
    file_number++;
}

static void set_up(void)
{
    const char *tasks = getenv("SPARKPROF_NVTX_TASKS");
    may_find_tasks = !tasks || strcmp(tasks, "0") != 0;
    file_configure();
    attached = pthread_key_create(&thread_key, release_thread) == 0 && pthread_atfork(NULL, NULL, forget_parent) == 0;
}

bool events_attach(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    int saved_errno = errno;
    pthread_once(&once, set_up);
    if (may_find_tasks) {
        bool has_jvm = jvm_find(), has_python = python_find();
        has_runtime = has_jvm || has_python;
        dlerror(); /* a symbol that we missed is not the program's error */
    }
    errno = saved_errno;
    return attached;
}

static void count_drop(void)
{
    struct recording_header *header = file_header();
    if (header)
        __atomic_fetch_add(&header->dropped, 1, __ATOMIC_RELAXED);
}

static void count_refused_names(void)
{
    struct recording_header *header = file_header();
    if (header)
        __atomic_fetch_add(&header->unnamed, names_take_refused(), __ATOMIC_RELAXED);
}

static __attribute__((noinline)) bool next_chunk(struct thread *thread)
{
    if (!writer_advance(&thread->writer))
        return false;
    pthread_setspecific(thread_key, thread);
    count_refused_names();
    return true;
}

/* `fields.head` holds the type and the domain. */
ALWAYS_INLINE bool append(struct thread *thread, struct recorded fields, const char *text)
{
    struct writer *writer = &thread->writer;
    enum record_type type = (enum record_type)(fields.head & 0xFF);
    uint32_t bytes = recorded_bytes(type, fields.text_bytes);
    int64_t ns = clock_ns(CLOCK_MONOTONIC) - writer->moment_ns;
    if (writer->end - writer->next < bytes || ns > LATEST_RECORD_NS) {
        if (!next_chunk(thread))
            return false;
        ns = 0;
    }
    struct recorded *record = (struct recorded *)writer->next;
    writer->next += bytes;
    if (type != RECORD_POP) {
        record->text_bytes = fields.text_bytes;
        record->name = fields.name;
        record->value = fields.value;
    }
    if (fields.text_bytes)
        memcpy(record + 1, text, fields.text_bytes);
    __atomic_store_n(&record->head, fields.head | (uint64_t)ns << 16, __ATOMIC_RELEASE);
    return true;
}

static uint16_t text_bytes(const char *text)
{
    return text ? (uint16_t)strnlen(text, LONGEST_NAME_BYTES) : 0;
}

/* A text goes into a file when it is first used there, so the child of a fork has nothing to copy. */
ALWAYS_INLINE void define(struct thread *thread, struct name *name, struct recorded fields)
{
    if (!name || name->written_to == file_number)
        return;
    fields.text_bytes = name->bytes;
    if (append(thread, fields, name->text))
        name->written_to = file_number;
}

/* JNI is asked only outside all ranges, where a native library is least likely to hold a critical array, and not
 * at all once RAPIDS names this thread's tasks. */
static __attribute__((noinline)) void note_task(struct thread *thread, const char *name)
{
    uint32_t task = thread->open ? thread->task : 0;
    if (!python_task(&task) && !thread->open && !thread->leave_jvm_alone &&
        (thread->writer.chunk || next_chunk(thread))) {
        int saved_errno = errno;
        task = jvm_task(file_header(), &thread->leave_jvm_alone);
        thread->leave_jvm_alone |= name && rapids_task_id(name) >= 0;
        errno = saved_errno;
    }
    if (task != thread->task)
        append(thread, (struct recorded){RECORD_TASK, .value = thread->task = task}, NULL);
}

ALWAYS_INLINE bool enter(struct thread *thread)
{
    if (thread->busy || thread->writer.stopped) {
        count_drop();
        return false;
    }
    thread->busy = true;
    atomic_signal_fence(memory_order_seq_cst);
    return true;
}

ALWAYS_INLINE void append_and_leave(struct thread *thread, struct recorded fields, const char *text)
{
    if (!append(thread, fields, text))
        count_drop();
    atomic_signal_fence(memory_order_seq_cst);
    thread->busy = false;
}

ALWAYS_INLINE void record_named(struct thread *thread, enum record_type type, uintptr_t domain, struct message message,
                                uint32_t value)
{
    if (!enter(thread))
        return;
    struct name *name = name_of(NAMES, message.id);
    uint16_t id = name ? (uint16_t)message.id : 0;
    if (has_runtime)
        note_task(thread, name ? name->text : message.text);
    define(thread, name_of(DOMAINS, domain), (struct recorded){RECORD_DOMAIN | domain << 8});
    define(thread, name, (struct recorded){RECORD_NAME, .name = id});
    append_and_leave(thread, (struct recorded){type | domain << 8, text_bytes(message.text), id, value}, message.text);
}

static uintptr_t checked(uintptr_t domain)
{
    return domain < DOMAIN_IDS ? domain : 0;
}

int event_push(uintptr_t domain, struct message message)
{
    struct thread *thread = own_thread();
    record_named(thread, RECORD_PUSH, checked(domain), message, 0);
    thread->open++;
    return thread->depths[checked(domain)]++;
}

int event_pop(uintptr_t domain)
{
    struct thread *thread = own_thread();
    if (!thread->depths[checked(domain)])
        return -1;
    if (enter(thread))
        append_and_leave(thread, (struct recorded){RECORD_POP | checked(domain) << 8}, NULL);
    thread->open--;
    return --thread->depths[checked(domain)];
}

uint32_t event_start(uintptr_t domain, struct message message)
{
    uint32_t range = ++last_range;
    record_named(own_thread(), RECORD_START, checked(domain), message, range);
    return range;
}

void event_end(uint32_t range)
{
    if (enter(&this_thread))
        append_and_leave(&this_thread, (struct recorded){RECORD_END, .value = range}, NULL);
}

void event_mark(uintptr_t domain, struct message message)
{
    record_named(own_thread(), RECORD_MARK, checked(domain), message, 0);
}

void event_thread_name(uint32_t tid, const char *name)
{
    if (enter(&this_thread))
        append_and_leave(&this_thread, (struct recorded){RECORD_THREAD_NAME, text_bytes(name), .value = tid}, name);
}

uint32_t event_register(enum name_table table, const char *text)
{
    uint32_t id = name_intern(table, text ? text : "", text_bytes(text));
    count_refused_names();
    return id;
}
