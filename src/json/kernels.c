#include "json/kernels.h"

#include <string.h>

const struct json_kernels *json_kernels_find(const char *name)
{
    const struct json_kernels *fastest_first[] = {json_kernels_avx2(), json_kernels_neon(), json_kernels_portable()};
    for (size_t i = 0; i < COUNT_OF(fastest_first); i++)
        if (fastest_first[i] && (!name || strcmp(name, fastest_first[i]->name) == 0))
            return fastest_first[i];
    return NULL;
}
