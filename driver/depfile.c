/* Rules for make and Ninja, quoted as gcc quotes them. */
#include "driver/driver.h"

#include <ctype.h>
#include <string.h>

static void append_quoted(Text *rule, const char *path)
{
    size_t backslashes = 0;
    for (const char *at = path; *at; at++) {
        if (*at == ' ' || *at == '\t')
            for (size_t i = 0; i <= backslashes; i++)
                text_append_char(rule, '\\');
        else if (*at == '#' || *at == ':')
            text_append_char(rule, '\\');
        else if (*at == '$')
            text_append_char(rule, '$');
        backslashes = *at == '\\' ? backslashes + 1 : 0;
        text_append_char(rule, *at);
    }
}

static void append_targets(Text *rule, const DependencyOptions *options, const char *default_target)
{
    EACH (const char, target, options->targets)
        text_format(rule, "%s%s", rule->length ? " " : "", target);
    EACH (const char, target, options->quoted_targets) {
        text_append(rule, rule->length ? " " : "");
        append_quoted(rule, target);
    }
    if (!rule->length)
        append_quoted(rule, default_target);
}

const char *dependency_rule(Driver *driver, const char *default_target, Input *const *inputs, size_t count)
{
    const DependencyOptions *options = &driver->options.dependencies;
    Text rule = text_create(driver->arena), phony_rules = text_create(driver->arena);
    append_targets(&rule, options, default_target);
    const char *separator = ": ";
    Map listed = {0};
    for (size_t i = 0; i < count; i++) {
        EACH (const char, file, inputs[i]->dependencies) {
            if (!map_add(driver->arena, &listed, intern(driver->context, file)))
                continue;
            text_append(&rule, separator);
            append_quoted(&rule, file);
            separator = " \\\n ";
            if (options->phony_targets && strcmp(file, inputs[i]->path) != 0) {
                append_quoted(&phony_rules, file);
                text_append(&phony_rules, ":\n");
            }
        }
    }
    text_format(&rule, "%s\n%s", listed.count ? "" : ":", phony_rules.bytes);
    return rule.bytes;
}

static bool is_separator(const char *at)
{
    return isspace((unsigned char)*at) || (at[0] == '\\' && at[1] == '\n');
}

Strings parse_dependency_rule(Arena *arena, const char *rule)
{
    Strings files = {0};
    const char *colon = strchr(rule, ':');
    for (const char *at = colon ? colon + 1 : ""; *at;) {
        Text file = text_create(arena);
        for (; *at && !is_separator(at); at++) {
            if ((at[0] == '\\' && at[1] && strchr(" \t#:", at[1])) || (at[0] == '$' && at[1] == '$'))
                at++;
            text_append_char(&file, *at);
        }
        if (file.length)
            PUSH(arena, files, file.bytes);
        else
            at++;
    }
    return files;
}
