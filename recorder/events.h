/* What a thread does, as records. `domain` and `id` are from name_intern(); anything else counts as 0. */
#pragma once

#include "recorder.h"

/* A registered name, or a text that is copied at once. */
struct message {
    uintptr_t id;
    const char *text;
};

/* False if the recorder cannot work in this process. */
bool events_attach(void);

/* Both give the depth of the range in its domain, from 0; a pop with nothing open gives -1. */
int event_push(uintptr_t domain, struct message message);
int event_pop(uintptr_t domain);
uint32_t event_start(uintptr_t domain, struct message message);
void event_end(uint32_t range);
void event_mark(uintptr_t domain, struct message message);
void event_thread_name(uint32_t tid, const char *name);

uint32_t event_register(enum name_table table, const char *text);
