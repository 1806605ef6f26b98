/* Object stores: S3, what is compatible with it, and any file system that the Python package serves as if it were S3,
 * over the Unix socket that SPARKPROF_BRIDGE names. */
#pragma once

#include "input/http.h"
#include "input/url.h"

struct bucket;

/* Errors read as the rest of a sentence that starts with the URL. */
struct bucket *bucket_open(struct arena *arena, const struct http *http, struct url url, struct error *err);
struct http_request *bucket_request(struct arena *arena, const struct bucket *bucket, struct str key);

/* The first bytes of an object. *head is absent if there may be none of that key, and *err then says why. */
bool bucket_peek(struct arena *arena, struct bucket *bucket, struct str key, struct str *head, struct error *err);

struct object {
    struct str key;
    int64_t bytes, modified_ms;
};
typedef VEC(struct object) object_vec;

/* All whose keys start with the prefix, page after page; or only the first of them. */
bool bucket_list(struct arena *arena, struct bucket *bucket, struct str prefix, bool only_first, object_vec *objects,
                 struct error *err);

/* One page, for the fuzzer too. *token is absent unless another follows. */
bool listing_read(struct arena *arena, struct str xml, object_vec *objects, struct str *token, struct error *err);
