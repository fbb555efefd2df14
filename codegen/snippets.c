/* In a file of snippets, each begins at a line "//: NAME NEED..." and runs to the next such line. */
#include "codegen/printer.h"

#include <stdlib.h>
#include <string.h>

extern const EmbeddedFile codegen_files[];

static const char heading_mark[] = "\n//: ";

/* Returns what follows the name in the snippet's heading. */
static const char *find_snippet(const Printer *printer, const char *name)
{
    const char *heading = arena_format(printer->arena, "%s%s", heading_mark, name);
    size_t length = strlen(heading);
    for (const char *const *file = printer->dialect->snippets; *file; file++)
        for (const char *at = embedded_file_find(codegen_files, *file)->text; (at = strstr(at, heading)); at++)
            if (at[length] == ' ' || at[length] == '\n')
                return at + length;
    internal_error("there is no snippet %s", name);
}

static const char *value_of(char letter, const char *name, const char *const *values)
{
    for (; letter != '$' && *values; values++)
        if (**values == letter)
            return *values + 1;
    return name;
}

const char *need_instance(Printer *printer, const char *snippet, const char *name, const char *const *values)
{
    Support *support = printer->support;
    name = intern(printer->module->context, name);
    if (!map_add(printer->arena, &support->used, name))
        return name;
    if (*name == '<') {
        PUSH(printer->arena, support->headers, name);
        return name;
    }

    const char *at = find_snippet(printer, snippet);
    while (*at == ' ') {
        size_t length = strcspn(++at, " \n");
        need(printer, arena_string(printer->arena, at, length));
        at += length;
    }
    const char *end = strstr(at, heading_mark);
    for (end = end ? end : at + strlen(at); at < end; at++) {
        if (*at == '$')
            text_append(&support->code, value_of(*++at, name, values));
        else
            text_append_char(&support->code, *at);
    }
    return name;
}

const char *need(Printer *printer, const char *snippet)
{
    return snippet ? need_instance(printer, snippet, snippet, (const char *[]){NULL}) : NULL;
}

void place_snippets(Printer *printer, size_t start)
{
    Text *out = &printer->out, *code = &printer->support->code;
    const char *users = arena_string(printer->arena, out->bytes + start, out->length - start);
    text_truncate(out, start);
    text_append(out, code->bytes);
    text_append(out, *users && *users != '\n' ? "\n" : "");
    text_append(out, users);
    text_truncate(code, 0);
}

static int compare_strings(const void *a, const void *b)
{
    return strcmp(*(const char *const *)a, *(const char *const *)b);
}

const char *includes_text(const Printer *printer)
{
    Strings headers = printer->support->headers;
    Text text = text_create(printer->arena);
    if (headers.count)
        qsort(headers.items, headers.count, sizeof *headers.items, compare_strings);
    EACH (const char, header, headers)
        text_format(&text, "#include %s\n", header);
    return text.bytes;
}
