#include "base/trace.h"

#ifdef SPARKPROF_NVTX

#include <nvtx3/nvToolsExt.h>
#include <pthread.h>

const bool trace_compiled_in = true;

/* Written once. */
static nvtxDomainHandle_t domain;
static nvtxEventAttributes_t attributes[TRACE_RANGE_COUNT];

static void register_names(void)
{
#define AS_NAME(id, name) name,
    static const char *const names[] = {TRACE_RANGES(AS_NAME)};
    domain = nvtxDomainCreateA("sparkprof");
    for (int i = 0; i < TRACE_RANGE_COUNT; i++)
        attributes[i] = (nvtxEventAttributes_t){NVTX_VERSION, NVTX_EVENT_ATTRIB_STRUCT_SIZE,
                                                .messageType = NVTX_MESSAGE_TYPE_REGISTERED,
                                                .message.registered = nvtxDomainRegisterStringA(domain, names[i])};
}

int trace_push(enum trace_range range)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, register_names);
    return nvtxDomainRangePushEx(domain, &attributes[range]);
}

void trace_pop(const int *pushed)
{
    (void)pushed;
    nvtxDomainRangePop(domain);
}

#else

const bool trace_compiled_in = false;

int trace_push(enum trace_range range)
{
    (void)range;
    return 0;
}

void trace_pop(const int *pushed)
{
    (void)pushed;
}

#endif
