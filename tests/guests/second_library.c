/* Like every library with NVTX in it, this has function tables of its own. */
#include <nvtx3/nvToolsExt.h>

__attribute__((visibility("default"))) void second_library_range(void)
{
    nvtxDomainHandle_t domain = nvtxDomainCreateA("shared");
    nvtxEventAttributes_t event = {NVTX_VERSION, NVTX_EVENT_ATTRIB_STRUCT_SIZE, .messageType = NVTX_MESSAGE_TYPE_ASCII,
                                   .message.ascii = "work"};
    nvtxDomainRangePushEx(domain, &event);
    nvtxDomainRangePop(domain);
}
