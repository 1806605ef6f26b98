#include "base/listing.h"

#include <dirent.h>

static void close_folder(void *memory)
{
    if (*(DIR **)memory)
        closedir(*(DIR **)memory);
}

bool list_folder(struct arena *arena, const char *path, str_vec *names, struct error *err)
{
    DIR **folder = arena_owned(arena, sizeof(DIR *), close_folder);
    *folder = opendir(path);
    if (!*folder)
        return fail_errno(err, "cannot list the folder");
    for (const struct dirent *entry; (entry = readdir(*folder));)
        if (entry->d_name[0] != '.')
            vec_push(arena, names, str_copy(arena, str_of(entry->d_name)));
    closedir(*folder);
    *folder = NULL;
    vec_sort(names, compare_strs);
    return true;
}
