/* sparkprof's own NVTX ranges, in the domain `sparkprof`. With no tool attached each costs a call and a look-up. */
#pragma once

#include <stdbool.h>

/* clang-format off */
#define TRACE_RANGES(X) \
    X(COMMAND, "command") X(FIND, "find logs") X(LOAD, "load log") X(READ_CHUNK, "read chunk") \
    X(PARSE_CHUNK, "parse chunk") X(MERGE_CHUNK, "merge chunk") X(FINISH, "finish model") X(PROFILE, "build profile") \
    X(DIAGNOSE, "diagnose") X(WRITE_FILE, "write file") X(FILL_DATABASE, "fill database") X(LOAD_NVTX, "load NVTX")
/* clang-format on */

#define AS_ID(id, name) TRACE_##id,
enum trace_range { TRACE_RANGES(AS_ID) TRACE_RANGE_COUNT };
#undef AS_ID

/* False for a build that was made without NVIDIA's headers. */
extern const bool trace_compiled_in;

int trace_push(enum trace_range range);
void trace_pop(const int *pushed);

/* A range from here to the end of the block. */
#define TRACE(range) __attribute__((cleanup(trace_pop), unused)) const int traced = trace_push(range)
