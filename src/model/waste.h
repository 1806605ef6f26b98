/* What one cause cost one application: the unit in which fleets are summed up. */
#pragma once

#include "base/str.h"

struct waste {
    struct str app_id, app_name;
    struct str kind; /* of the finding; absent in the one row of an application that has none */
    int64_t attempt, app_core_ms, wasted_core_ms;
};
typedef VEC(struct waste) waste_vec;
