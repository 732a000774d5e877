/* Looks for the name of an interpreter in a command's words, and in the scripts that they name. */
#include "place/thread/interpreter.h"

#include <limits.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "util/settings.h"

#define SEPARATORS " \t\r\n;&|()`'\"="
/* These bound the files that each rank opens, and the bytes that it reads from each. */
#define MAX_WORDS 16
#define MAX_SCRIPT_BYTES 16384

/* Whether the length bytes at word are the path of an interpreter, with or without a version. */
static bool is_interpreter(const char *word, size_t length)
{
    static const char *const names[] = {"python", "ipython", "pypy", "Rscript", "julia"};
    const char *slash = memrchr(word, '/', length), *name = slash ? slash + 1 : word;
    for (size_t i = 0; i < sizeof names / sizeof *names; i++) {
        const char *version = name + strlen(names[i]);
        if (strncmp(name, names[i], strlen(names[i])) == 0 &&
            version + strspn(version, "0123456789.") == word + length)
            return true;
    }
    return false;
}

static bool has_suffix(const char *word, size_t length, const char *suffix)
{
    return length > strlen(suffix) &&
           strncmp(word + length - strlen(suffix), suffix, strlen(suffix)) == 0;
}

/* Whether a word of text, outside comments, is an interpreter. With counts_scripts, so is a word
 * that ends in ".py". */
static bool names_interpreter(const char *text, bool counts_scripts)
{
    for (size_t length; *(text += strspn(text, SEPARATORS)); text += length) {
        length = strcspn(text, *text == '#' ? "\n" : SEPARATORS);
        if (*text != '#' &&
            (is_interpreter(text, length) || (counts_scripts && has_suffix(text, length, ".py"))))
            return true;
    }
    return false;
}

static bool is_file(const char *path)
{
    struct stat file;
    return stat(path, &file) == 0 && S_ISREG(file.st_mode);
}

static bool is_program(const char *path)
{
    return is_file(path) && access(path, X_OK) == 0;
}

/* Write to path the file that execvp would run for name. Returns false if there is none. */
static bool find_program(const char *name, char path[PATH_MAX])
{
    if (strchr(name, '/'))
        return snprintf(path, PATH_MAX, "%s", name) < PATH_MAX && is_program(path);
    for (const char *folder = bm_setting("PATH"); folder;) {
        int length = (int) strcspn(folder, ":");
        if (snprintf(path, PATH_MAX, "%.*s%s%s", length, folder, length ? "/" : "", name) <
                PATH_MAX &&
            is_program(path))
            return true;
        folder = folder[length] ? folder + length + 1 : NULL;
    }
    return false;
}

/* Read the start of the script that word names. That is a program that starts with "#!", or a file
 * whose name ends in ".sh", as in "bash job.sh". Returns false if word names no script. */
static bool read_script(const char *word, char text[MAX_SCRIPT_BYTES])
{
    char path[PATH_MAX];
    bool is_for_shell = has_suffix(word, strlen(word), ".sh") && is_file(word);
    FILE *file = is_for_shell               ? fopen(word, "re")
                 : find_program(word, path) ? fopen(path, "re")
                                            : NULL;
    if (!file)
        return false;
    text[fread(text, 1, MAX_SCRIPT_BYTES - 1, file)] = '\0';
    fclose(file);
    return is_for_shell || strncmp(text, "#!", 2) == 0;
}

/* Whether word names a script whose "#!" line has an interpreter or, with reads_all, any line. */
static bool is_script_of_interpreter(const char *word, bool reads_all)
{
    char text[MAX_SCRIPT_BYTES];
    if (!read_script(word, text))
        return false;
    if (!reads_all)
        text[strcspn(text, "\n")] = '\0';
    return names_interpreter(text + (strncmp(text, "#!", 2) == 0 ? 2 : 0), reads_all);
}

/* Every word counts, because the command may start with a wrapper such as env or numactl.
 *
 * The preload recognizes Python however it was started. Without bindmap's collectives there may be
 * no preload, so then this also guesses from the text of the scripts in the command. A wrong yes
 * only lets a compiled program's threads move within its mask, while a wrong no would put all
 * workers on one core. */
bool bm_command_is_interpreted(char *const *command)
{
    bool guesses = !bm_setting_bool("BINDMAP_COLLECTIVES", true);
    for (int i = 0; command[i]; i++) {
        bool may_be_script = i == 0 || (guesses && i < MAX_WORDS && *command[i] != '-');
        if (names_interpreter(command[i], guesses) ||
            (may_be_script && is_script_of_interpreter(command[i], guesses)))
            return true;
    }
    return false;
}
