/* What a GPU application's driver log says of the operators that stayed on the CPU. */
#pragma once

#include "base/str.h"

struct unsupported_operator {
    struct str name, reason;
    int64_t count;
};

/* Distinct pairs, by name and then reason. */
typedef VEC(struct unsupported_operator) driver_log;
