#include "base/sqlite.h"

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
           sqlite3_prepare_v2(connection->handle, sql, -1, &connection->statement, NULL) == SQLITE_OK;
}
