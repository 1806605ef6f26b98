#include "input/remote.h"

#include "input/codec.h"
#include "input/store.h"

#include <fnmatch.h>

#define APPLICATIONS "/api/v1/applications"

/* Gives *stream unless the file is a zip. A History Server makes its zip anew for each request, so a download that
 * broke off can only start again. */
static bool open_or_spool(struct arena *arena, const struct http_request *request, _Atomic int64_t *progress,
                          struct source **stream, struct archive **archive, struct error *err)
{
    enum { MOST_STARTS = 3 };
    struct http_outcome *outcome = NEW(arena, struct http_outcome);
    for (int start = 0; start < MOST_STARTS && (!start || outcome->changed); start++) {
        struct reader *reader = reader_new(arena, http_open(arena, request, progress, outcome));
        struct str head;
        if (!reader_peek(reader, strlen(ZIP_MAGIC), &head, err))
            continue;
        *stream = str_starts(head, ZIP_MAGIC) ? NULL : &reader->source;
        if (*stream || (*archive = archive_spool(arena, &reader->source, err)))
            return true;
    }
    return false;
}

bool remote_fetch(struct arena *arena, struct log *log, _Atomic int64_t *progress, struct error *err)
{
    if (log->parts.len != 1 || !log->parts.at[0].remote)
        return true;
    struct log_part part = log->parts.at[0];
    struct archive *archive = NULL;
    log_vec inside = {0};
    if (!open_or_spool(arena, part.remote, progress, &part.pipe, &archive, err))
        return false;
    if (archive) {
        logs_from_zip(arena, log->uri, archive, log->modified_ms, &inside);
        if (inside.len != 1)
            return fail(err, "is a zip of %zu files or logs; pass its own URL to read them all", inside.len);
        *log = inside.at[0];
    } else {
        log->parts = (part_vec){0};
        vec_push(arena, &log->parts, part);
    }
    return true;
}

/* A file that the user named. A zip may hold many logs, so it is fetched now. */
static bool add_file(struct arena *arena, struct str uri, struct log_part part, struct str head, log_vec *logs,
                     struct error *err)
{
    struct source *stream;
    struct archive *archive = NULL;
    if (str_starts(head, ZIP_MAGIC) && !open_or_spool(arena, part.remote, NULL, &stream, &archive, err))
        return false;
    if (archive)
        logs_from_zip(arena, uri, archive, part.modified_ms, logs);
    else
        vec_push(arena, logs, log_from_file(arena, uri, part))->named = true;
    return true;
}

static void explain_history(const struct http_request *request, long status, struct str body, struct error *err)
{
    (void)body;
    if (status == 404)
        fail(err, str_ends(request->url, APPLICATIONS) ? "there is no Spark History Server at this address"
                                                       : "the History Server does not know this application");
}

static struct http_request *web_request(const struct remote_finder *finder, struct str url, bool to_history)
{
    struct http_request *request = NEW(finder->arena, struct http_request);
    *request = (struct http_request){finder->http, url, .explain = to_history ? explain_history : NULL};
    return request;
}

/* `page` is what follows /history/ in a browser's address: the application, perhaps an attempt, and a tab. Absent, it
 * stands for all applications. */
static bool add_history(struct remote_finder *finder, struct str server, struct str page, log_vec *logs,
                        struct error *err)
{
    struct arena *arena = finder->arena;
    struct str app = str_before(page, "/"), attempt = str_before(str_after(page, "/"), "/"), json;
    struct str url = str_format(arena, "%.*s" APPLICATIONS "%s%.*s", STR_ARG(server), app.len ? "/" : "", STR_ARG(app));
    history_vec entries = {0};
    size_t before = logs->len;
    if (!http_get(arena, web_request(finder, url, true), GIB, &json, NULL, err))
        return false;
    if (!finder->read_history(arena, json, &entries))
        return fail(err, "the server does not answer as a Spark History Server does; it may want a login");
    EACH (entry, entries) {
        if (str_to_int(attempt) != NONE && !str_equal(attempt, entry->attempt_id))
            continue;
        struct buf address = {.arena = arena};
        buf_format(&address, "%.*s" APPLICATIONS "/", STR_ARG(server));
        buf_url_encoded(&address, entry->identity.app_id, "");
        buf_text(&address, entry->attempt_id.len ? "/" : "");
        buf_url_encoded(&address, entry->attempt_id, "");
        buf_text(&address, "/logs");
        struct log_part zip = {entry->identity.app_id, .remote = web_request(finder, buf_str(&address), true),
                               .modified_ms = entry->modified_ms};
        struct log *log = vec_push(arena, logs, log_from_file(arena, url_shown(arena, buf_str(&address)), zip));
        log->identity = entry->identity;
        log->in_progress = !entry->completed;
        log->named = true;
    }
    return logs->len > before || fail(err, app.len ? "the History Server does not know this attempt"
                                                   : "the History Server lists no application");
}

/* An address that looks like a History Server's is taken for a file only if there is no such server. */
static bool is_history_page(const struct remote_finder *finder, struct str server)
{
    struct http_outcome outcome;
    struct error ignored;
    struct str body, url = str_format(finder->arena, "%.*s/api/v1/version", STR_ARG(server));
    return http_get(finder->arena, web_request(finder, url, false), 8, &body, &outcome, &ignored) ||
           outcome.status != 404;
}

static bool add_web(struct remote_finder *finder, struct str text, struct url url, log_vec *logs, struct error *err)
{
    struct str path = str_before(str_before(url.path, "?"), "#"), head = NO_STR;
    const char *api = str_find(path, APPLICATIONS), *page = str_find(path, "/history/");
    if (api)
        return add_history(finder, str_between(text.at, api), str_skip(str_after(path, APPLICATIONS), 1), logs, err);
    if (page && is_history_page(finder, str_between(text.at, page)))
        return add_history(finder, str_between(text.at, page), str_after(path, "/history/"), logs, err);
    struct log_part file = {str_copy(finder->arena, str_after_last(path, '/')),
                            .remote = web_request(finder, text, false)};
    if (file.name.len && !http_get(finder->arena, file.remote, 8, &head, NULL, err))
        return false;
    if (!file.name.len || str_starts(str_trim(head), "<"))
        return add_history(finder, str_drop_suffix(str_between(text.at, path.at + path.len), "/"), NO_STR, logs, err);
    return add_file(finder->arena, url_shown(finder->arena, text), file, head, logs, err);
}

static struct log_part object_part(struct arena *arena, const struct bucket *bucket, const struct object *object)
{
    return (struct log_part){str_after_last(object->key, '/'), .remote = bucket_request(arena, bucket, object->key),
                             .bytes = object->bytes, .modified_ms = object->modified_ms};
}

/* `key` is a folder, or a pattern. */
static bool add_objects(struct remote_finder *finder, struct bucket *bucket, struct str root, struct str key,
                        log_vec *logs, struct error *err)
{
    struct arena *arena = finder->arena;
    bool is_pattern = str_has(key, "*");
    struct str prefix = is_pattern ? str_before(key, "*") : str_format(arena, "%s%s", key.at, key.len ? "/" : "");
    object_vec objects = {0};
    if (!bucket_list(arena, bucket, prefix, false, &objects, err))
        return false;
    stored_vec files = {0};
    EACH (object, objects) {
        const char *below = str_skip(object->key, prefix.len).at, *slash = strchr(below, '/');
        bool too_deep = !finder->recurse && slash && (strchr(slash + 1, '/') || !log_name_is_part(str_of(slash + 1)));
        if (is_pattern ? fnmatch(key.at, object->key.at, FNM_PATHNAME | FNM_LEADING_DIR) == 0 : !too_deep)
            vec_push(arena, &files, (struct stored_file){object->key, object_part(arena, bucket, object)});
    }
    logs_from_tree(arena, root, files, logs);
    return files.len || fail(err, is_pattern ? "matches no object" : "there is no such object or folder");
}

static bool add_stored(struct remote_finder *finder, struct str text, struct url url, log_vec *logs, struct error *err)
{
    struct arena *arena = finder->arena;
    struct bucket *bucket = bucket_open(arena, finder->http, url, err);
    struct str key = str_copy(arena, str_drop_suffix(str_drop_prefix(url.path, "/"), "/")), head = NO_STR;
    bool may_be_object = key.len && !str_ends(url.path, "/") && !str_has(key, "*");
    if (!bucket || (may_be_object && !bucket_peek(arena, bucket, key, &head, err)))
        return false;
    if (!head.len) { /* an empty object can mark a folder */
        bool ok = add_objects(finder, bucket, url_shown(arena, str_between(text.at, url.path.at)), key, logs, err);
        if (ok || !head.at)
            return ok;
    }
    /* Its size and time are a nicety, and listing may be forbidden. */
    struct error ignored;
    object_vec same = {0};
    bool listed = bucket_list(arena, bucket, key, true, &same, &ignored) && same.len && str_equal(same.at[0].key, key);
    return add_file(arena, url_shown(arena, text), object_part(arena, bucket, listed ? same.at : &(struct object){key}),
                    head, logs, err);
}

bool remote_find(struct remote_finder *finder, struct str text, log_vec *logs, struct error *err)
{
    struct url url = url_split(text);
    if (!finder->http && !(finder->http = http_new(finder->arena, err)))
        return false;
    return url_is_http(url) ? add_web(finder, text, url, logs, err) : add_stored(finder, text, url, logs, err);
}
