/* The man page and the shells' completions, from the tables of commands and options. */
#include "cli/options.h"

#define EACH_COMMAND(command) for (const struct command *command = commands; command->name; command++)

/* One line of text. */
static void add_roff(struct buf *out, struct str text)
{
    buf_text(out, "\\&");
    EACH (c, text) {
        if (is_one_of(*c, "\\-'\n"))
            buf_text(out, *c == '\\' ? "\\e" : *c == '-' ? "\\-" : *c == '\'' ? "\\(aq" : "\n\\&");
        else
            buf_char(out, *c);
    }
    buf_char(out, '\n');
}

void help_man_page(struct buf *out)
{
    buf_text(out,
             ".TH SPARKPROF 1 \"\" \"sparkprof " SPARKPROF_VERSION "\"\n.SH NAME\n"
             "sparkprof \\- profile Apache Spark event logs, CPU and GPU\n.SH SYNOPSIS\n.B sparkprof\n.I LOG\n.br\n"
             ".B sparkprof\n.I COMMAND\n[options]\n.I LOG...\n.SH DESCRIPTION\n");
    add_roff(out, str_trim(STR(LOG_HELP)));
    buf_text(out, ".SH COMMANDS\n");
    EACH_COMMAND (command) {
        buf_format(out, ".SS %s\n.B\n", command->name);
        add_roff(out, str_format(out->arena, "sparkprof %s %s", command->name, command->usage));
        buf_text(out, ".PP\n");
        add_roff(out, str_format(out->arena, "%s.", command->summary));
        for (const struct option *option = options; option->name; option++) {
            if (option->commands & command->bit) {
                buf_text(out, ".TP\n.B\n");
                add_roff(out, option_synopsis(out->arena, option));
                add_roff(out, str_of(option->help));
            }
        }
        buf_text(out, ".PP\n.EX\n");
        add_roff(out, str_of(command->examples));
        buf_text(out, ".EE\n");
    }
    buf_text(out,
             ".SH EXIT STATUS\n0 done, 1 a log or an output failed, 2 bad usage, 3 the gate of compare tripped.\n");
}

/* The words that can follow `before`, which is "" or a command's first word and a blank. */
static void add_command_words(struct buf *out, const char *before)
{
    struct str last = NO_STR;
    EACH_COMMAND (command) {
        struct str name = str_of(command->name), word = str_before(str_drop_prefix(name, before), " ");
        if (str_starts(name, before) && !str_equal(word, last))
            buf_format(out, " %.*s", STR_ARG(word));
        last = word;
    }
}

static void add_options(struct buf *out, const struct command *command)
{
    for (const struct option *option = options; option->name; option++)
        if (option->commands & command->bit)
            buf_format(out, " --%s", option->name);
}

/* Sets `offer` from `typed`, the words between the program and the cursor, and `word`. Both shells read this. */
static void add_cases(struct buf *out)
{
    buf_text(out, "    case \"$typed \" in\n    ' ') offer='--help --version");
    add_command_words(out, "");
    buf_text(out, "' ;;\n    'nvtx ') offer='");
    add_command_words(out, "nvtx ");
    buf_text(out, "' ;;\n");
    EACH_COMMAND (command) {
        buf_format(out, "    '%s '*) [[ $word != -* ]] || offer='", command->name);
        add_options(out, command);
        buf_text(out, "' ;;\n");
    }
    buf_text(out, "    esac\n");
}

void complete_bash(struct buf *out)
{
    buf_text(
        out,
        "_sparkprof() {\n    local offer= word=${COMP_WORDS[COMP_CWORD]} typed=\"${COMP_WORDS[*]:1:COMP_CWORD-1}\"\n");
    add_cases(out);
    buf_text(out,
             "    COMPREPLY=($(compgen -W \"$offer\" -- \"$word\"))\n}\ncomplete -o default -F _sparkprof sparkprof\n");
}

void complete_zsh(struct buf *out)
{
    buf_text(out, "#compdef sparkprof\n    local offer= word=${words[CURRENT]} typed=\"${words[2,CURRENT-1]}\"\n");
    add_cases(out);
    buf_text(out, "    compadd -- ${=offer}\n    _files\n");
}

static void add_fish_description(struct buf *out, const char *text)
{
    buf_text(out, " -d '");
    for (; *text; text++) {
        buf_text(out, is_one_of(*text, "\\'") ? "\\" : "");
        buf_char(out, *text);
    }
    buf_text(out, "'\n");
}

void complete_fish(struct buf *out)
{
    buf_text(out, "complete -c sparkprof -n __fish_use_subcommand -a nvtx -d 'Record and summarise NVTX ranges'\n");
    EACH_COMMAND (command) {
        const char *word = str_after_last(str_of(command->name), ' ').at;
        buf_format(out, "complete -c sparkprof -n '%s' -a %s",
                   word == command->name ? "__fish_use_subcommand" : "__fish_seen_subcommand_from nvtx", word);
        add_fish_description(out, command->summary);
        for (const struct option *option = options; option->name; option++) {
            if (option->commands & command->bit) {
                buf_format(out, "complete -c sparkprof -n '__fish_seen_subcommand_from %s' -l %s%s", word, option->name,
                           option->value ? " -r" : "");
                add_fish_description(out, option->help);
            }
        }
    }
}
