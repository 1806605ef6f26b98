/* libsparkprof: read an Apache Spark event log and take its tables.
 *
 * The library never prints or exits, and has no global state. An open application does not change, so any number of
 * threads may read it at once. Text is UTF-8 with secrets masked. */
#ifndef SPARKPROF_H
#define SPARKPROF_H

#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

#define SPARKPROF_API __attribute__((visibility("default")))

typedef struct sparkprof_app sparkprof_app;

typedef struct sparkprof_error {
    char message[1024];
} sparkprof_error;

typedef enum sparkprof_type { SPARKPROF_INTEGER, SPARKPROF_DOUBLE, SPARKPROF_BOOLEAN, SPARKPROF_TEXT } sparkprof_type;

typedef struct sparkprof_cell {
    const char *column;
    sparkprof_type type;
    int is_null;
    int64_t integer; /* also a boolean's 0 or 1 */
    double real;
    const char *text; /* `text_bytes` long, and not always followed by NUL */
    size_t text_bytes;
} sparkprof_cell;

/* Takes one row. The cells last until it returns. */
typedef void sparkprof_row_fn(void *context, const sparkprof_cell *cells, size_t count);

SPARKPROF_API const char *sparkprof_version(void);

/* Reads the one application at `path`: a file, a rolling or Databricks folder, a zip, or "-". With several attempts
 * it takes the newest. `threads` 0 uses every core. Gives NULL and fills `error` on failure; a damaged or cut-off log
 * is no failure, and has warnings. */
SPARKPROF_API sparkprof_app *sparkprof_open(const char *path, int threads, sparkprof_error *error);
SPARKPROF_API void sparkprof_close(sparkprof_app *app);

/* Both give NULL past the last. A warning lasts until the application is closed. */
SPARKPROF_API const char *sparkprof_warning(const sparkprof_app *app, size_t index);
SPARKPROF_API const char *sparkprof_table_name(size_t index);

/* Gives each row of a table to `take`, in order. Returns 0, or -1 with `error` filled. */
SPARKPROF_API int sparkprof_read_table(const sparkprof_app *app, const char *table, sparkprof_row_fn *take,
                                       void *context, sparkprof_error *error);

#ifdef __cplusplus
}
#endif
#endif
