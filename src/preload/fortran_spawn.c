/* Open MPI's Fortran MPI_Comm_spawn and MPI_Comm_spawn_multiple. */
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

#include "preload/fortran.h"

/* Common blocks, known by their addresses. An Open MPI without Fortran lacks them. */
__attribute__((weak)) extern char mpi_fortran_argv_null_, mpi_fortran_argvs_null_;
__attribute__((weak)) extern int mpi_fortran_errcodes_ignore_;

/* Fortran strings of one width, each stride characters after the one before. */
struct strings {
    const char *first;
    size_t width, stride;
};

/* Give the length of string i without the blanks around it, and point *text at it. */
static size_t trim(struct strings strings, size_t i, const char **text)
{
    const char *start = strings.first + i * strings.stride, *end = start + strings.width;
    while (start < end && *start == ' ')
        start++;
    while (start < end && end[-1] == ' ')
        end--;
    *text = start;
    return (size_t) (end - start);
}

/* The first count strings as a list that ends with NULL, in one block to free. */
static char **convert(struct strings strings, size_t count)
{
    char **words = calloc(count + 1, sizeof *words + strings.width + 1);
    for (size_t i = 0; words && i < count; i++) {
        const char *text;
        size_t length = trim(strings, i, &text);
        words[i] = memcpy((char *) (words + count + 1) + i * (strings.width + 1), text, length);
    }
    return words;
}

/* A blank string ends a program's arguments. */
static char **convert_arguments(struct strings strings)
{
    size_t count = 0;
    const char *text;
    while (strings.first && trim(strings, count, &text))
        count++;
    return convert(strings, count);
}

/* The root's arguments in C. */
struct programs {
    size_t count;
    char **commands;
    char ***argvs;
    MPI_Info *infos;
};

/* The arguments of program i are row i of argvs, which Fortran stores column by column. */
static bool convert_programs(struct programs *programs, struct strings commands,
                             struct strings argvs, const MPI_Fint *infos)
{
    programs->commands = convert(commands, programs->count);
    programs->argvs = calloc(programs->count, sizeof *programs->argvs);
    programs->infos = calloc(programs->count, sizeof(MPI_Info));
    if (!programs->commands || !programs->argvs || !programs->infos)
        return false;
    for (size_t i = 0; i < programs->count; i++) {
        struct strings row = argvs;
        if (row.first)
            row.first += i * row.width;
        programs->infos[i] = PMPI_Info_f2c(infos[i]);
        if (!(programs->argvs[i] = convert_arguments(row)))
            return false;
    }
    return true;
}

static void free_programs(struct programs *programs)
{
    for (size_t i = 0; programs->argvs && i < programs->count; i++)
        free(programs->argvs[i]);
    free(programs->argvs);
    free(programs->commands);
    free(programs->infos);
}

void bm_fortran_comm_spawn_multiple(const MPI_Fint *count, BM_FORTRAN_SPAWN_PARAMETERS)
{
    MPI_Comm parents = PMPI_Comm_f2c(*comm), inter;
    int rank = MPI_UNDEFINED, code = MPI_ERR_NO_MEM;
    PMPI_Comm_rank(parents, &rank);
    if (argvs == &mpi_fortran_argv_null_ || argvs == &mpi_fortran_argvs_null_)
        argvs = NULL;
    if (errors == &mpi_fortran_errcodes_ignore_)
        errors = MPI_ERRCODES_IGNORE;

    struct programs programs = {.count = rank == *root && *count > 0 ? (size_t) *count : 0};
    struct strings names = {commands, command_width, command_width};
    struct strings arguments = {argvs, argument_width, argument_width * programs.count};
    if (!programs.count || convert_programs(&programs, names, arguments, infos))
        code = BM_UNDER(fortran, MPI_Comm_spawn_multiple, BM_MPI_Comm_spawn_multiple,
                        false)(*count, programs.commands, programs.argvs, sizes, programs.infos,
                               *root, parents, &inter, errors);
    else
        PMPI_Comm_call_errhandler(parents, code);
    free_programs(&programs);
    if (code == MPI_SUCCESS)
        *children = PMPI_Comm_c2f(inter);
    bm_fortran_return(error, code);
}

void bm_fortran_comm_spawn(BM_FORTRAN_SPAWN_PARAMETERS)
{
    bm_fortran_comm_spawn_multiple(&(MPI_Fint){1}, commands, argvs, sizes, infos, root, comm,
                                   children, errors, error, command_width, argument_width);
}
