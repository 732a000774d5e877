/* Looks for the name of an interpreter in a command's words, and in the first line of its script.
 */
#include "place/thread/interpreter.h"

#include <limits.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "util/settings.h"

#define SPACES " \t\r\n;"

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

static bool names_interpreter(const char *text)
{
    for (size_t length; *(text += strspn(text, SPACES)); text += length)
        if (is_interpreter(text, length = strcspn(text, SPACES)))
            return true;
    return false;
}

static bool is_program(const char *path)
{
    struct stat file;
    return stat(path, &file) == 0 && S_ISREG(file.st_mode) && access(path, X_OK) == 0;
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

static bool is_script_of_interpreter(const char *name)
{
    char path[PATH_MAX], line[256];
    FILE *file = find_program(name, path) ? fopen(path, "re") : NULL;
    if (!file)
        return false;
    bool is_script = fgets(line, sizeof line, file) && strncmp(line, "#!", 2) == 0;
    fclose(file);
    return is_script && names_interpreter(line + 2);
}

/* Every word counts, because the command may start with a wrapper such as env or numactl. */
bool bm_command_is_interpreted(char *const *command)
{
    for (char *const *word = command; *word; word++)
        if (names_interpreter(*word))
            return true;
    return *command && is_script_of_interpreter(*command);
}
