/* An object calls what it imports through a slot, which one of its relocations names. */
#include "preload/shim/rebind.h"

#include <link.h>
#include <stdbool.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

struct binding {
    const char *name;
    void *function;
};

struct object {
    uintptr_t base;
    uintptr_t tags[DT_NUM];             /* of the dynamic section */
    uintptr_t sealed_start, sealed_end; /* the pages that are read-only after loading */
};

/* glibc adds the base to these addresses, except where the dynamic section is read-only. */
static const void *address_of(const struct object *object, int tag)
{
    uintptr_t address = object->tags[tag];
    return (const void *) (address < object->base ? object->base + address : address);
}

static uintptr_t page_of(uintptr_t address)
{
    return address - address % (uintptr_t) getpagesize();
}

static void store(const struct object *object, uintptr_t slot, void *function)
{
    void *page = (void *) page_of(slot);
    bool is_sealed = slot >= object->sealed_start && slot < object->sealed_end;
    if (is_sealed && mprotect(page, 1, PROT_READ | PROT_WRITE) != 0)
        return;
    *(void **) slot = function;
    if (is_sealed)
        mprotect(page, 1, PROT_READ);
}

static void rebind_table(const struct object *object, int table_tag, int size_tag,
                         const struct binding *binding)
{
    const Elf64_Rela *table = address_of(object, table_tag);
    const Elf64_Sym *symbols = address_of(object, DT_SYMTAB);
    const char *names = address_of(object, DT_STRTAB);
    for (size_t i = 0; i < object->tags[size_tag] / sizeof *table; i++) {
        const Elf64_Sym *symbol = &symbols[ELF64_R_SYM(table[i].r_info)];
        if (symbol->st_shndx == SHN_UNDEF && !strcmp(names + symbol->st_name, binding->name))
            store(object, object->base + table[i].r_offset, binding->function);
    }
}

static int rebind_object(struct dl_phdr_info *info, size_t size, void *binding)
{
    (void) size;
    struct object object = {.base = info->dlpi_addr};
    for (int i = 0; i < info->dlpi_phnum; i++) {
        const Elf64_Phdr *segment = &info->dlpi_phdr[i];
        uintptr_t start = object.base + segment->p_vaddr;
        if (segment->p_type == PT_GNU_RELRO) {
            object.sealed_start = page_of(start);
            object.sealed_end = page_of(start + segment->p_memsz);
        } else if (segment->p_type == PT_DYNAMIC) {
            for (const Elf64_Dyn *entry = (void *) start; entry->d_tag != DT_NULL; entry++)
                if (entry->d_tag < DT_NUM)
                    object.tags[entry->d_tag] = entry->d_un.d_val;
        }
    }
    rebind_table(&object, DT_JMPREL, DT_PLTRELSZ, binding);
    rebind_table(&object, DT_RELA, DT_RELASZ, binding);
    return 0;
}

void bm_rebind(const char *name, void *function)
{
    dl_iterate_phdr(rebind_object, &(struct binding){name, function});
}
