#include "programs/inject.h"

#include <dlfcn.h>
#include <errno.h>
#include <link.h>
#include <mpi.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    MOST_SITES = 1024,
    VISITS = 2
};

static struct site {
    uintptr_t address;
    int visits, failures;
} sites[MOST_SITES];

static _Thread_local bool is_armed;
static int to_skip, mpi_code;
static bool has_failed;
static uintptr_t code_base, code_start, code_end;

void inject_after(int skipped, int code)
{
    for (int i = 0; i < MOST_SITES; i++)
        sites[i].visits = 0;
    to_skip = skipped, mpi_code = code, is_armed = true;
}

bool inject_stop(void)
{
    bool result = has_failed;
    is_armed = has_failed = false;
    return result;
}

void inject_forget(void)
{
    memset(sites, 0, sizeof sites);
}

static int find_code(struct dl_phdr_info *object, size_t size, void *unused)
{
    (void) size, (void) unused;
    for (int i = 0; i < object->dlpi_phnum && strstr(object->dlpi_name, "bindmap-interpose"); i++)
        if (object->dlpi_phdr[i].p_type == PT_LOAD && object->dlpi_phdr[i].p_flags & PF_X) {
            code_base = object->dlpi_addr;
            code_start = object->dlpi_addr + object->dlpi_phdr[i].p_vaddr;
            code_end = code_start + object->dlpi_phdr[i].p_memsz;
        }
    return 0;
}

static bool fails(const char *name, const void *caller)
{
    if (!is_armed)
        return false;
    if (!code_end)
        dl_iterate_phdr(find_code, NULL);
    uintptr_t address = (uintptr_t) caller;
    if (address < code_start || address >= code_end)
        return false;
    struct site *site = sites;
    while (site->address && site->address != address && site < sites + MOST_SITES - 1)
        site++;
    site->address = address;
    if (++site->visits > VISITS || site->visits <= site->failures || to_skip-- > 0)
        return false;
    site->failures = site->visits;
    has_failed = true, is_armed = false;
    if (getenv("TRACE"))
        fprintf(stderr, "%s is made to fail, at %#jx\n", name, (uintmax_t) (address - code_base));
    errno = ENOMEM;
    return true;
}

/* All of these take at most twelve integers or pointers, and return one. The names are given to the
 * assembler, as they are declared otherwise in C. */
typedef intptr_t word;
#define PARAMETERS                                                                                 \
    word a, word b, word c, word d, word e, word f, word g, word h, word i, word j, word k, word l
#define WRAP(name, body)                                                                           \
    word wrap_##name(PARAMETERS) __asm__(#name);                                                   \
    __attribute__((no_sanitize_address)) word wrap_##name(PARAMETERS)                              \
    {                                                                                              \
        static word (*real)(PARAMETERS);                                                           \
        if (!real)                                                                                 \
            real = (word(*)(PARAMETERS)) dlsym(RTLD_NEXT, #name);                                  \
        bool is_victim = fails(#name, __builtin_return_address(0));                                \
        body;                                                                                      \
    }
#define REAL real(a, b, c, d, e, f, g, h, i, j, k, l)
#define LIBC(name, failure) WRAP(name, return is_victim ? (failure) : REAL)
#define LOCAL(name) WRAP(PMPI_##name, return is_victim ? mpi_code : REAL)
/* Nobody could help the peers of a rank that stayed away from the host's collective. comm is the
 * argument whose handler gets the error. */
#define COLLECTIVE(name, comm)                                                                     \
    WRAP(PMPI_##name, word code = REAL; return is_victim ? raise_error(comm) : code)

/* The first argument is a communicator of the program's, whose handler gets the error. */
#define ON_COMM(name) WRAP(PMPI_##name, return is_victim ? raise_error(a) : REAL)

static word raise_error(word comm)
{
    PMPI_Comm_call_errhandler((MPI_Comm) comm, mpi_code);
    return mpi_code;
}

/* A sanitizer calls its own allocator before it could find it for us. */
#ifndef __SANITIZE_ADDRESS__
LIBC(malloc, 0)
LIBC(calloc, 0)
LIBC(realloc, 0)
LIBC(mmap, -1)
#endif
LIBC(aligned_alloc, 0)
LIBC(posix_memalign, ENOMEM)
LIBC(posix_fallocate, ENOSPC)
LIBC(madvise, -1)
LIBC(process_vm_readv, -1)

#include "programs/injected.def"
