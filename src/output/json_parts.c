#include "output/json_parts.h"

void json_put_build_parts(struct json_writer *json, const struct build_info *build)
{
    for (int part = 0; part < BUILD_PART_COUNT; part++) {
        const struct str_map *map = &build->parts[part];
        json_open_object(json, build_part_keys[part]);
        for (size_t i = 0; i < map->values.len; i++) {
            json_key(json, map->keys.items.at[i]);
            json_put_str(json, NULL, map->values.at[i]);
        }
        json_close_object(json);
    }
}

void json_put_allocation(struct json_writer *json, const struct allocation *allocation)
{
    json_put_bool(json, "dynamicAllocationEnabled", allocation->dynamic);
    json_put_str(json, "dynamicAllocationMaxExecutors", allocation->max);
    json_put_str(json, "dynamicAllocationMinExecutors", allocation->min);
    json_put_str(json, "dynamicAllocationInitialExecutors", allocation->initial);
}

void json_put_present(struct json_writer *json, const char *key, struct str value)
{
    if (value.at)
        json_put_str(json, key, value);
}
