/* A small settings document: texts, lists and maps, each with the line that it came from. */
#pragma once

#include "base/str.h"

enum tree_kind { TREE_NULL, TREE_TEXT, TREE_LIST, TREE_MAP };

struct tree {
    enum tree_kind kind;
    int line;
    struct str key; /* in a map */
    struct str text;
    VEC(struct tree) items;
};

/* NULL if there is no such map, no such key, or no value under it. */
static inline const struct tree *tree_get(const struct tree *map, const char *key)
{
    for (size_t i = 0; map && map->kind == TREE_MAP && i < map->items.len; i++)
        if (str_is(map->items.at[i].key, key))
            return map->items.at[i].kind == TREE_NULL ? NULL : &map->items.at[i];
    return NULL;
}

static inline struct str tree_text(const struct tree *map, const char *key)
{
    const struct tree *item = tree_get(map, key);
    return item ? item->text : NO_STR;
}
