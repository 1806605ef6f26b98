#include "base/sqlite.h"

#include "base/utf8.h"

static void connection_close(void *memory)
{
    const struct connection *connection = memory;
    sqlite3_finalize(connection->statement);
    sqlite3_close(connection->handle);
}

struct connection *connection_open(struct arena *arena, const char *path, int flags)
{
    enum { BUSY_WAIT_MS = 60000 };
    struct connection *connection = arena_owned(arena, sizeof *connection, connection_close);
    const char *file = !path ? "" : *path == '/' ? path : str_format(arena, "./%s", path).at;
    connection->opened = sqlite3_open_v2(file, &connection->handle, flags | SQLITE_OPEN_NOMUTEX, NULL) == SQLITE_OK;
    if (connection->opened)
        sqlite3_busy_timeout(connection->handle, BUSY_WAIT_MS);
    return connection;
}

bool connection_prepare(struct connection *connection, const char *sql)
{
    sqlite3_finalize(connection->statement);
    connection->statement = NULL;
    return connection->opened &&
           sqlite_ok(sqlite3_prepare_v2(connection->handle, sql, -1, &connection->statement, NULL));
}

bool sqlite_ok(int status)
{
    if (status == SQLITE_NOMEM)
        out_of_memory();
    return status == SQLITE_OK;
}

struct str sqlite_text(struct arena *arena, sqlite3_stmt *row, int column)
{
    struct buf text = {.arena = arena};
    if (sqlite3_column_type(row, column) == SQLITE_NULL)
        return NO_STR;
    const char *bytes = (const char *)sqlite3_column_text(row, column);
    sqlite_ok(bytes ? SQLITE_OK : sqlite3_errcode(sqlite3_db_handle(row)));
    buf_repaired(&text, (struct str){bytes, (size_t)sqlite3_column_bytes(row, column)});
    return buf_str(&text);
}
