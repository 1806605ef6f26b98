/* Which executor this is. Only the ids are kept: command lines and the environment hold secrets. */
#include "recorder.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* A Python worker's parent is the daemon, whose parent is the JVM; wrappers can lie between. */
enum { MOST_ANCESTORS = 6, LONGEST_COMMAND_BYTES = 1 << 20 };

/* Ends the text with NUL, and gives its length. */
static size_t read_proc(long pid, const char *name, char *text, size_t room)
{
    char path[64];
    size_t bytes = 0;
    snprintf(path, sizeof path, "/proc/%ld/%s", pid, name);
    int fd = open(path, O_RDONLY | O_CLOEXEC);
    for (ssize_t got; fd >= 0 && bytes + 1 < room && (got = read(fd, text + bytes, room - 1 - bytes)) > 0;)
        bytes += (size_t)got;
    if (fd >= 0)
        close(fd);
    text[bytes] = '\0';
    return bytes;
}

static long parent_of(long pid)
{
    char status[512];
    read_proc(pid, "stat", status, sizeof status);
    const char *name_end = strrchr(status, ')'); /* pid (name) state parent */
    return name_end && strlen(name_end) > 4 ? strtol(name_end + 4, NULL, 10) : 0;
}

#define SET_TEXT(field, text) snprintf(field, sizeof(field), "%s", text)

/* True if it is the command line of one of Spark's JVMs. */
static bool read_arguments(struct recording_header *header, const char *arguments, size_t bytes)
{
    bool is_executor = false, is_driver = false;
    const char *app_id = "", *executor_id = "";
    for (const char *at = arguments, *before = ""; at < arguments + bytes; before = at, at += strlen(at) + 1) {
        is_executor |= strncmp(at, "org.apache.spark.", 17) == 0 && strstr(at, "ExecutorBackend");
        is_driver |= strcmp(at, "org.apache.spark.deploy.SparkSubmit") == 0;
        app_id = strcmp(before, "--app-id") == 0 ? at : app_id;
        executor_id = strcmp(before, "--executor-id") == 0 ? at : executor_id;
    }
    if (is_executor) {
        SET_TEXT(header->app_id, app_id);
        SET_TEXT(header->executor_id, executor_id);
    } else if (is_driver) {
        SET_TEXT(header->executor_id, "driver");
    }
    return is_executor || is_driver;
}

void process_describe(struct recording_header *header)
{
    gethostname(header->host, sizeof header->host - 1);
    for (char *slash; (slash = strchr(header->host, '/'));) /* it becomes part of a file's name */
        *slash = '_';
    SET_TEXT(header->program, program_invocation_short_name);
    const char *app_id = getenv("SPARK_APPLICATION_ID"), *executor_id = getenv("SPARK_EXECUTOR_ID");
    if (app_id && executor_id) { /* Kubernetes */
        SET_TEXT(header->app_id, app_id);
        SET_TEXT(header->executor_id, executor_id);
        return;
    }
    char *arguments = malloc(LONGEST_COMMAND_BYTES);
    long pid = header->pid;
    for (int step = 0; arguments && pid > 0 && step <= MOST_ANCESTORS; step++, pid = parent_of(pid))
        if (read_arguments(header, arguments, read_proc(pid, "cmdline", arguments, LONGEST_COMMAND_BYTES)))
            break;
    free(arguments);
}
