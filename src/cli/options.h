/* The option table. Parsing, `--help` and the reference docs all come from its rows. */
#pragma once

#include "cli/cli.h"

enum option_type { OPTION_FLAG, OPTION_TEXT, OPTION_NUMBER, OPTION_LIST, OPTION_DIVIDER };

struct option {
    const char *name; /* `-` and `_` are the same in it */
    char letter;
    enum option_type type;
    size_t offset;     /* in struct settings */
    unsigned commands; /* enum command_bit */
    const char *value; /* its name in the help */
    const char *help;
    int64_t least;
};

/* Ends in a row with no name. */
extern const struct option options[];

/* Options may come before or after the logs; `--` ends them. A flag can be turned off as `--no-FLAG`. */
bool options_parse(struct run *run, int count, char **arguments, struct error *err);

void help_overview(struct buf *out);
void help_command(struct buf *out, const struct command *command);
/* `-o, --output FILE` */
struct str option_synopsis(struct arena *arena, const struct option *option);
