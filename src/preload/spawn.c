/* Spawned jobs get the preload too. No launcher passes a parent's environment on, and no info key
 * does it on all of them, so each program is started through the bindmap command. */
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "preload/kin.h"
#include "preload/links.h"
#include "preload/paths.h"
#include "preload/variables.h"
#include "util/settings.h"

/* The arguments of MPI_Comm_spawn_multiple that only the root uses. */
struct programs {
    int count;
    char **commands;
    char ***argvs; /* or MPI_ARGVS_NULL */
    const int *sizes;
    const MPI_Info *infos;
};

/* ---- Finding a program as the launcher would ---- */

static bool is_program(const char *folder, int folder_length, const char *command,
                       char path[PATH_MAX])
{
    struct stat file;
    return snprintf(path, PATH_MAX, "%.*s/%s", folder_length, folder, command) < PATH_MAX &&
           stat(path, &file) == 0 && S_ISREG(file.st_mode) && access(path, X_OK) == 0;
}

static bool search(const char *folders, const char *command, char path[PATH_MAX])
{
    for (const char *end; folders && *folders; folders = end + (*end == ':')) {
        end = strchrnul(folders, ':');
        if (*folders == '/' && is_program(folders, (int) (end - folders), command, path))
            return true;
    }
    return false;
}

static const char *info_value(MPI_Info info, const char *key, char value[PATH_MAX])
{
    int is_set = 0;
    if (info != MPI_INFO_NULL)
        PMPI_Info_get(info, key, PATH_MAX - 1, value, &is_set);
    return is_set ? value : NULL;
}

static bool find_program(const char *command, MPI_Info info, char path[PATH_MAX])
{
    if (command[0] == '/')
        return is_program("", 0, command + 1, path);
    char value[PATH_MAX], folder[PATH_MAX];
    if (!strchr(command, '/') && (search(info_value(info, "path", value), command, path) ||
                                  search(bm_setting("PATH"), command, path)))
        return true;
    const char *chosen = info_value(info, "wdir", value);
    return realpath(chosen ? chosen : ".", folder) && is_program(folder, PATH_MAX, command, path);
}

/* ---- The new command lines ---- */

static size_t word_count(char *const *words)
{
    size_t count = 0;
    while (words && words[count])
        count++;
    return count;
}

static bool is_passed_on(const char *variable)
{
    return !strncmp(variable, "BINDMAP_", strlen("BINDMAP_")) &&
           strncmp(variable, "BINDMAP_PLACED=", strlen("BINDMAP_PLACED=")) != 0 &&
           (strncmp(variable, BM_VARIABLE_PREFIX, strlen(BM_VARIABLE_PREFIX)) != 0 ||
            !strcmp(variable, BM_VARIABLE_REORDER "=1"));
}

/* The arguments of bindmap that start one program, in one block to free; NULL if the program is
 * not found here. */
static char **wrap_arguments(const char *command, char **argv, MPI_Info info, bool is_kin)
{
    size_t room = word_count(environ) + word_count(argv) + 5;
    char **words = malloc(room * sizeof *words + PATH_MAX);
    if (!words || !command || !find_program(command, info, (char *) (words + room))) {
        free(words);
        return NULL;
    }
    char **word = words;
    *word++ = BM_SPAWN_COMMAND;
    if (is_kin)
        *word++ = BM_VARIABLE_KIN "=1";
    for (char **variable = environ; variable && *variable; variable++)
        if (is_passed_on(*variable))
            *word++ = *variable;
    *word++ = "--";
    *word++ = (char *) (words + room);
    while (argv && *argv)
        *word++ = *argv++;
    *word = NULL;
    return words;
}

static void free_wrapped(struct programs *wrapped)
{
    for (int i = 0; wrapped->argvs && i < wrapped->count; i++)
        free(wrapped->argvs[i]);
    free(wrapped->argvs);
    free(wrapped->commands);
}

/* False if the programs must go to the host as they are, which also reports a missing one. The
 * caller frees *wrapped in either case. */
static bool wrap(const struct programs *given, bool is_kin, char bindmap[PATH_MAX],
                 struct programs *wrapped)
{
    static const char *const places[] = {BM_LIB_TO_BIN "/bindmap", "../bindmap", NULL};
    if (given->count < 1 || !given->commands || !given->infos || !bm_path_find(places, bindmap))
        return false;
    *wrapped = *given;
    wrapped->commands = calloc((size_t) given->count, sizeof *wrapped->commands);
    wrapped->argvs = calloc((size_t) given->count, sizeof *wrapped->argvs);
    if (!wrapped->commands || !wrapped->argvs)
        return false;
    for (int i = 0; i < given->count; i++) {
        char **argv = given->argvs == MPI_ARGVS_NULL ? NULL : given->argvs[i];
        wrapped->commands[i] = bindmap;
        wrapped->argvs[i] = wrap_arguments(given->commands[i], argv, given->infos[i], is_kin);
        if (!wrapped->argvs[i])
            return false;
    }
    return true;
}

/* ---- Entry points ---- */

static bool is_intracommunicator(MPI_Comm comm)
{
    int is_inter;
    return comm != MPI_COMM_NULL && PMPI_Comm_test_inter(comm, &is_inter) == MPI_SUCCESS &&
           !is_inter;
}

int MPI_Comm_spawn_multiple(int count, char *commands[], char **argvs[], const int sizes[],
                            const MPI_Info infos[], int root, MPI_Comm comm, MPI_Comm *children,
                            int errors[])
{
    int rank = MPI_UNDEFINED;
    bool is_kin = false;
    if (is_intracommunicator(comm)) {
        PMPI_Comm_rank(comm, &rank);
        is_kin = !bm_links_have_tool() && bm_kin_has(comm);
    }
    char bindmap[PATH_MAX];
    struct programs given = {count, commands, argvs, sizes, infos}, wrapped = {0};
    bool is_wrapped = rank == root && wrap(&given, is_kin, bindmap, &wrapped);
    const struct programs *used = is_wrapped ? &wrapped : &given;

    /* Only the root knows whether the children will have the library. */
    int code = is_kin ? PMPI_Bcast(&is_wrapped, 1, MPI_C_BOOL, root, comm) : MPI_SUCCESS;
    if (code == MPI_SUCCESS)
        code = PMPI_Comm_spawn_multiple(used->count, used->commands, used->argvs, used->sizes,
                                        used->infos, root, comm, children, errors);
    free_wrapped(&wrapped);
    if (code != MPI_SUCCESS || !is_kin || !is_wrapped)
        return code;
    code = bm_kin_add(*children);
    if (code != MPI_SUCCESS)
        PMPI_Comm_call_errhandler(comm, code);
    return code;
}

int MPI_Comm_spawn(const char *command, char *argv[], int size, MPI_Info info, int root,
                   MPI_Comm comm, MPI_Comm *children, int errors[])
{
    return MPI_Comm_spawn_multiple(1, (char **) &command, argv ? &argv : MPI_ARGVS_NULL, &size,
                                   &info, root, comm, children, errors);
}
