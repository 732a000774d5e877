/* Turns a command into text and back. Each word ends with a space, and a backslash comes before any
 * space or backslash in it. */
#include "watch/command.h"

#include <stdio.h>

#include "util/array.h"

/* Linux takes at most 128 KiB in one variable, and may take no more in all. */
#define MAX_PACKED_BYTES 16384

char *bm_command_pack(char *const *command)
{
    char *text = NULL;
    size_t size;
    FILE *out = open_memstream(&text, &size);
    if (!out)
        return NULL;
    for (; *command; command++) {
        for (const char *at = *command; *at; at++)
            fprintf(out, "%s%c", *at == ' ' || *at == '\\' ? "\\" : "", *at);
        fputc(' ', out);
    }
    if (!(ferror(out) | fclose(out)) && size <= MAX_PACKED_BYTES)
        return text;
    free(text);
    return NULL;
}

/* Open the words as /proc/self/cmdline has them, each ending with a null byte. */
static FILE *open_words(const char *packed)
{
    if (!packed)
        return fopen("/proc/self/cmdline", "re");
    FILE *words = fmemopen(NULL, strlen(packed) + 1, "w+");
    for (const char *at = packed; words && *at; at++)
        fputc(*at == ' ' ? '\0' : *at == '\\' && at[1] ? *++at : *at, words);
    if (words)
        fseek(words, 0, SEEK_SET);
    return words;
}

char **bm_command_unpack(const char *packed)
{
    FILE *in = open_words(packed);
    char **command = calloc(1, sizeof *command), *word = NULL;
    size_t size;
    for (int count = 1; command && in && getdelim(&word, &size, '\0', in) > 0; count++) {
        if (BM_ARRAY_MAKE_ROOM(command, count) && (command[count - 1] = strdup(word)))
            continue;
        bm_command_free(command);
        command = NULL;
    }
    free(word);
    if (in)
        fclose(in);
    return command;
}

void bm_command_free(char **command)
{
    for (char **word = command; word && *word; word++)
        free(*word);
    free(command);
}
