#include "base/library.h"

#include <dlfcn.h>
#include <string.h>

bool library_load(const char *file, const char *const *names, void *table, struct error *err)
{
    void *library = dlopen(file, RTLD_LAZY | RTLD_LOCAL);
    for (char *slot = table; library && *names; names++, slot += sizeof(void *)) {
        void *function = dlsym(library, *names);
        if (!function)
            break;
        memcpy(slot, &function, sizeof function);
    }
    return !*names || fail(err, "needs the library %s, which cannot be loaded: %s", file, dlerror());
}
