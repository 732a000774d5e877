/* Loads a module through a connector: a shared object, made in memory, that has no code and only
 * lists the library and the module as its dependencies. The dynamic linker looks up the symbols of
 * all that one dlopen loads in all of it, so the module's symbols are found in the library.
 *
 * A plain dlopen of the module would not see an MPI that was loaded with RTLD_LOCAL, as Python does
 * it. Making that MPI global would hide the serial MPI stubs of the modules that are loaded later.
 */
#include "preload/backend/connector.h"

#include <dlfcn.h>
#include <errno.h>
#include <limits.h>
#include <link.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "util/error.h"
#include "util/file.h"

/* The whole file of a connector. It is loaded as one segment, so that each field's offset is also
 * its address. */
struct connector {
    Elf64_Ehdr header;
    Elf64_Phdr segments[3];
    Elf64_Dyn dynamic[8];
    Elf64_Sym no_symbol;
    struct dependencies {
        char library[PATH_MAX], module[PATH_MAX], folder[PATH_MAX];
    } names;
};

#define AT(field) offsetof(struct connector, field)

/* The ELF header of the program or library that holds this code; the linker defines it. */
extern const Elf64_Ehdr own_header __asm__("__ehdr_start") __attribute__((visibility("hidden")));

static void fill(struct connector *file, const char *module, const char *library)
{
    *file = (struct connector){
        .header = {.e_type = ET_DYN,
                   .e_machine = own_header.e_machine,
                   .e_version = EV_CURRENT,
                   .e_phoff = AT(segments),
                   .e_flags = own_header.e_flags,
                   .e_ehsize = sizeof file->header,
                   .e_phentsize = sizeof *file->segments,
                   .e_phnum = sizeof file->segments / sizeof *file->segments},
        .segments = {{PT_LOAD, PF_R | PF_W, .p_filesz = sizeof *file, .p_memsz = sizeof *file,
                      .p_align = (Elf64_Xword) getpagesize()},
                     {PT_DYNAMIC, PF_R | PF_W, AT(dynamic), AT(dynamic),
                      .p_filesz = sizeof file->dynamic, .p_memsz = sizeof file->dynamic},
                     /* Without this entry, the process's stacks would be made executable. */
                     {.p_type = PT_GNU_STACK, .p_flags = PF_R | PF_W}},
        .dynamic = {{DT_NEEDED, {offsetof(struct dependencies, library)}},
                    {DT_NEEDED, {offsetof(struct dependencies, module)}},
                    {DT_RPATH, {offsetof(struct dependencies, folder)}},
                    {DT_STRTAB, {AT(names)}},
                    {DT_STRSZ, {sizeof file->names}},
                    {DT_SYMTAB, {AT(no_symbol)}},
                    {DT_SYMENT, {sizeof file->no_symbol}}},
    };
    memcpy(file->header.e_ident, own_header.e_ident, EI_NIDENT);
    snprintf(file->names.library, sizeof file->names.library, "%s", library);
    snprintf(file->names.module, sizeof file->names.module, "%s", module);
    snprintf(file->names.folder, sizeof file->names.folder, "%.*s",
             (int) (basename(library) - library), library);
}

/* Set path to that of an open file. A debugger opens the path of each library that is loaded, and
 * would take /proc/self for its own process. */
static bool get_path(int descriptor, char path[64])
{
    char process[16];
    ssize_t length = readlink("/proc/self", process, sizeof process);
    return length > 0 && snprintf(path, 64, "/proc/%.*s/fd/%d", (int) length, process, descriptor);
}

/* Once the module is bound, the connector is unloaded again. */
void *bm_connector_open(const char *module, const char *library)
{
    struct connector file;
    fill(&file, module, library);
    char path[64];
    void *connector = NULL, *handle = NULL;
    int descriptor = memfd_create("bindmap-connector", MFD_CLOEXEC);
    if (descriptor < 0 || !bm_file_may_grow_to(sizeof file) ||
        write(descriptor, &file, sizeof file) != sizeof file || !get_path(descriptor, path))
        bm_error_set("%s cannot be loaded, which takes a file in memory and /proc: %s", module,
                     strerror(errno));
    else if (!(connector = dlopen(path, RTLD_NOW | RTLD_LOCAL)) ||
             !(handle = dlopen(module, RTLD_NOW | RTLD_LOCAL | RTLD_NOLOAD)))
        bm_error_set("%s", dlerror());
    if (connector)
        dlclose(connector);
    if (descriptor >= 0)
        close(descriptor);
    return handle;
}
