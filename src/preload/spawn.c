/* The wrappers of MPI_Comm_spawn and MPI_Comm_spawn_multiple, which give spawned jobs the preload
 * too. No launcher passes a parent's environment on, and no info key does that on all launchers, so
 * each program is started through the bindmap command. */
#include <inttypes.h>
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "preload/call_chain.h"
#include "preload/handshake.h"
#include "preload/known_jobs.h"
#include "preload/variables.h"
#include "util/hash.h"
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

/* Whether a spawned job inherits a "NAME=VALUE" entry. It gets bindmap's settings and --reorder,
 * but not this rank's placement or the other variables of `bindmap run`. */
static bool is_passed_on(const char *variable)
{
    return !strncmp(variable, "BINDMAP_", strlen("BINDMAP_")) &&
           strncmp(variable, "BINDMAP_PLACED=", strlen("BINDMAP_PLACED=")) != 0 &&
           (strncmp(variable, BM_VARIABLE_PREFIX, strlen(BM_VARIABLE_PREFIX)) != 0 ||
            !strcmp(variable, BM_VARIABLE_REORDER "=1"));
}

/* Returns the arguments with which the bindmap command starts one program, in one block that the
 * caller frees. Returns NULL if the program is not found here, or if info says that it does not use
 * MPI. key_variable is the "NAME=VALUE" for the handshake, or is empty. */
static char **wrap_arguments(const char *command, char **argv, MPI_Info info, char *key_variable)
{
    size_t room = word_count(environ) + word_count(argv) + 5;
    char **words = malloc(room * sizeof *words + PATH_MAX);
    if (!words || !command || info_value(info, "ompi_non_mpi", (char *) (words + room)) ||
        !find_program(command, info, (char *) (words + room))) {
        free(words);
        return NULL;
    }
    char **word = words;
    *word++ = BM_SPAWN_COMMAND;
    if (*key_variable)
        *word++ = key_variable;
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

/* Set *wrapped to the same programs, each started through the bindmap command, whose path is put in
 * bindmap. Returns false if the programs must go to the MPI as they are, which also reports a
 * missing one. The caller frees *wrapped in either case. */
static bool wrap(const struct programs *given, char *key_variable, char bindmap[PATH_MAX],
                 struct programs *wrapped)
{
    if (given->count < 1 || !given->commands || !given->infos ||
        !bm_call_chains_shim()->find_command(bindmap))
        return false;
    *wrapped = *given;
    wrapped->commands = calloc((size_t) given->count, sizeof *wrapped->commands);
    wrapped->argvs = calloc((size_t) given->count, sizeof *wrapped->argvs);
    if (!wrapped->commands || !wrapped->argvs)
        return false;
    for (int i = 0; i < given->count; i++) {
        char **argv = given->argvs == MPI_ARGVS_NULL ? NULL : given->argvs[i];
        wrapped->commands[i] = bindmap;
        wrapped->argvs[i] = wrap_arguments(given->commands[i], argv, given->infos[i], key_variable);
        if (!wrapped->argvs[i])
            return false;
    }
    return true;
}

/* ---- The spawn ---- */

/* The arguments that all parents use, and which of the two functions they have called. */
struct spawn {
    bool is_multiple;
    int root;
    MPI_Comm comm, *children;
    int *errors;
};

static int start_programs(const struct spawn *spawn, const struct programs *programs)
{
    if (spawn->is_multiple)
        return PMPI_Comm_spawn_multiple(programs->count, programs->commands, programs->argvs,
                                        programs->sizes, programs->infos, spawn->root, spawn->comm,
                                        spawn->children, spawn->errors);
    return PMPI_Comm_spawn(programs->commands[0], programs->argvs[0], programs->sizes[0],
                           programs->infos[0], spawn->root, spawn->comm, spawn->children,
                           spawn->errors);
}

/* Start the programs, with the handshake around the spawn. Only the root's key counts; if that is
 * 0, there is no handshake. */
static int start_with_handshake(const struct spawn *spawn, const struct programs *programs,
                                uint64_t key)
{
    int code = PMPI_Bcast(&key, 1, MPI_UINT64_T, spawn->root, spawn->comm);
    if (code != MPI_SUCCESS || !key)
        return code ? code : start_programs(spawn, programs);
    int listener = bm_handshake_listen(key);
    if ((code = PMPI_Barrier(spawn->comm)) == MPI_SUCCESS)
        code = start_programs(spawn, programs);
    int shares = bm_handshake_receive(listener, spawn->comm);
    if (code == MPI_SUCCESS)
        code = PMPI_Allreduce(MPI_IN_PLACE, &shares, 1, MPI_INT, MPI_LOR, spawn->comm);
    if (code == MPI_SUCCESS && shares &&
        (code = bm_known_jobs_add(*spawn->children)) != MPI_SUCCESS)
        PMPI_Comm_call_errhandler(spawn->comm, code);
    return code;
}

/* Returns this process's rank among the parents, or MPI_UNDEFINED if the MPI will refuse the
 * communicator or the root. */
static int rank_among_parents(const struct spawn *spawn)
{
    int is_inter = 1, size = 0, rank = MPI_UNDEFINED;
    if (spawn->comm && spawn->comm != MPI_COMM_NULL)
        PMPI_Comm_test_inter(spawn->comm, &is_inter);
    if (!is_inter)
        PMPI_Comm_size(spawn->comm, &size);
    if (spawn->root >= 0 && spawn->root < size)
        PMPI_Comm_rank(spawn->comm, &rank);
    return rank;
}

static int spawn_programs(const struct spawn *spawn, const struct programs *given)
{
    int rank = rank_among_parents(spawn);
    if (rank == MPI_UNDEFINED)
        return start_programs(spawn, given);
    bool does_handshake = !bm_call_chains_have_tool() && bm_known_jobs_contain(spawn->comm);
    char bindmap[PATH_MAX], key_variable[64] = "";
    struct bm_id id = BM_ID_NONE;
    if (does_handshake && rank == spawn->root && bm_id_random(&id) == BINDMAP_OK)
        snprintf(key_variable, sizeof key_variable, BM_VARIABLE_PARENTS "=%" PRIx64, id.word[0]);
    struct programs wrapped = {0};
    bool is_wrapped = rank == spawn->root && wrap(given, key_variable, bindmap, &wrapped);
    const struct programs *used = is_wrapped ? &wrapped : given;
    int code = does_handshake ? start_with_handshake(spawn, used, is_wrapped ? id.word[0] : 0)
                              : start_programs(spawn, used);
    free_wrapped(&wrapped);
    return code;
}

int MPI_Comm_spawn_multiple(int count, char *commands[], char **argvs[], const int sizes[],
                            const MPI_Info infos[], int root, MPI_Comm comm, MPI_Comm *children,
                            int errors[])
{
    return spawn_programs(&(struct spawn){true, root, comm, children, errors},
                          &(struct programs){count, commands, argvs, sizes, infos});
}

int MPI_Comm_spawn(const char *command, char *argv[], int size, MPI_Info info, int root,
                   MPI_Comm comm, MPI_Comm *children, int errors[])
{
    return spawn_programs(&(struct spawn){false, root, comm, children, errors},
                          &(struct programs){1, (char **) &command, &argv, &size, &info});
}
