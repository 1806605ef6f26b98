/* A connection to SQLite with one statement at a time, both closed by an arena. */
#pragma once

#include "base/str.h"

#include <sqlite3.h>

#define SQLITE_MAGIC "SQLite format 3"

struct connection {
    sqlite3 *handle;
    sqlite3_stmt *statement;
    bool opened; /* if not, sqlite3_errmsg() says why */
};

/* A NULL path gives a temporary database. No other is special, as `:memory:` is to SQLite. */
struct connection *connection_open(struct arena *arena, const char *path, int flags);
/* Replaces the statement. */
bool connection_prepare(struct connection *connection, const char *sql);

/* Running out of memory unwinds, as it does everywhere else, so that it is never taken for a missing table or value. */
bool sqlite_ok(int status);
/* A cell of any type as valid UTF-8; absent for NULL. */
struct str sqlite_text(struct arena *arena, sqlite3_stmt *row, int column);
