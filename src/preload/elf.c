/* Reads and patches the dynamic symbols and relocations of loaded 64-bit ELF objects. */
#include "preload/elf.h"

#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

/* ---- Segments and the dynamic section ---- */

/* Returns the segment of that type that contains address, or the first of that type if address is
 * 0; NULL if there is none. */
static const Elf64_Phdr *find_segment(const struct bm_object *object, Elf64_Word type,
                                      uintptr_t address)
{
    for (int i = 0; i < object->segment_count; i++) {
        const Elf64_Phdr *segment = &object->segments[i];
        if (segment->p_type == type &&
            (!address || address - object->base - segment->p_vaddr < segment->p_memsz))
            return segment;
    }
    return NULL;
}

bool bm_object_holds(const struct bm_object *object, const void *address)
{
    return address && find_segment(object, PT_LOAD, (uintptr_t) address);
}

static const Elf64_Dyn *dynamic_section(const struct bm_object *object)
{
    static const Elf64_Dyn empty = {DT_NULL, {0}};
    const Elf64_Phdr *segment = find_segment(object, PT_DYNAMIC, 0);
    return segment ? (const Elf64_Dyn *) (object->base + segment->p_vaddr) : &empty;
}

/* Returns the value of the dynamic section's entry with that tag, or 0 if it has none. */
static uintptr_t number_of(const struct bm_object *object, Elf64_Sxword tag)
{
    const Elf64_Dyn *entry = dynamic_section(object);
    while (entry->d_tag != DT_NULL && entry->d_tag != tag)
        entry++;
    return entry->d_tag == tag ? entry->d_un.d_val : 0;
}

/* Returns the table that the dynamic section's entry with that tag points to. glibc adds the base
 * address to such entries, except where the dynamic section is read-only. */
static const void *table_of(const struct bm_object *object, Elf64_Sxword tag)
{
    uintptr_t address = number_of(object, tag);
    return (const void *) (address && address < object->base ? object->base + address : address);
}

/* ---- Finding objects ---- */

struct search {
    bool (*matches)(const struct bm_object *object, const void *key);
    const void *key;
    struct bm_object object;
};

static int try_object(struct dl_phdr_info *info, size_t size, void *context)
{
    (void) size;
    struct search *search = context;
    search->object = (struct bm_object){search->object.number + 1, info->dlpi_name, info->dlpi_addr,
                                        info->dlpi_phdr, info->dlpi_phnum};
    return search->matches(&search->object, search->key);
}

static bool find_first(bool (*matches)(const struct bm_object *, const void *), const void *key,
                       struct bm_object *object)
{
    struct search search = {matches, key, {.number = -1}};
    bool is_found = dl_iterate_phdr(try_object, &search);
    *object = search.object;
    return is_found;
}

static bool has_number(const struct bm_object *object, const void *number)
{
    return object->number == *(const int *) number;
}

bool bm_object_by_number(int number, struct bm_object *object)
{
    return find_first(has_number, &number, object);
}

bool bm_object_at(const void *address, struct bm_object *object)
{
    return find_first(bm_object_holds, address, object);
}

static bool needs_library(const struct bm_object *object, const void *path)
{
    const char *names = table_of(object, DT_STRTAB);
    for (const Elf64_Dyn *entry = dynamic_section(object); entry->d_tag != DT_NULL; entry++)
        if (entry->d_tag == DT_NEEDED &&
            !strcmp(basename(names + entry->d_un.d_val), basename(path)))
            return true;
    return false;
}

/* dlopen loads the object that it is given first, and then the missing libraries that it needs. So
 * this follows DT_NEEDED entries backwards, to ever earlier objects. */
struct bm_object bm_object_root(const struct bm_object *object)
{
    struct bm_object root = *object, user;
    while (find_first(needs_library, root.path, &user) && user.number < root.number)
        root = user;
    return root;
}

/* ---- Imports and exports ---- */

void bm_object_each_import(const struct bm_object *object,
                           void (*visit)(const struct bm_import *import, void *context),
                           void *context)
{
    const Elf64_Sym *symbols = table_of(object, DT_SYMTAB);
    const char *names = table_of(object, DT_STRTAB);
    /* The relocations that name no symbol come first, and are most of a large library's. */
    const struct {
        const Elf64_Rela *rows;
        size_t first, size;
        bool has_addresses; /* its slots are read as data, and not only jumped through */
    } tables[] = {
        {table_of(object, DT_JMPREL), 0, number_of(object, DT_PLTRELSZ), false},
        {table_of(object, DT_RELA), number_of(object, DT_RELACOUNT), number_of(object, DT_RELASZ),
         true},
    };
    for (size_t t = 0; t < sizeof tables / sizeof *tables; t++) {
        size_t count = tables[t].rows ? tables[t].size / sizeof(Elf64_Rela) : 0;
        for (size_t i = tables[t].first; i < count; i++) {
            const Elf64_Rela *row = &tables[t].rows[i];
            const Elf64_Sym *symbol = &symbols[ELF64_R_SYM(row->r_info)];
            visit(&(struct bm_import){names + symbol->st_name,
                                      (void **) (object->base + row->r_offset),
                                      symbol->st_shndx != SHN_UNDEF,
                                      tables[t].has_addresses &&
                                          ELF64_ST_BIND(symbol->st_info) == STB_WEAK},
                  context);
        }
    }
}

/* Only a hash table tells the length of the symbol table. In a GNU hash table, each bucket has the
 * index of the first symbol in its chain, and the lowest bit of a hash marks the end of a chain. */
static uint32_t count_symbols(const struct bm_object *object)
{
    const uint32_t *classic = table_of(object, DT_HASH), *gnu = table_of(object, DT_GNU_HASH);
    if (!gnu)
        return classic ? classic[1] : 0;
    uint32_t bucket_count = gnu[0], first_hashed = gnu[1], filter_words = gnu[2], last = 0;
    const uint32_t *buckets = gnu + 4 + 2 * (size_t) filter_words, *hashes = buckets + bucket_count;
    for (uint32_t i = 0; i < bucket_count; i++)
        last = buckets[i] > last ? buckets[i] : last;
    while (last && !(hashes[last - first_hashed] & 1))
        last++;
    return last + 1;
}

/* With a GNU hash table, the undefined symbols come before the first hashed one. */
bool bm_object_has_weak_import(const struct bm_object *object, const char *prefix)
{
    const Elf64_Sym *symbols = table_of(object, DT_SYMTAB);
    const char *names = table_of(object, DT_STRTAB);
    const uint32_t *gnu = table_of(object, DT_GNU_HASH);
    for (uint32_t i = 0, count = gnu ? gnu[1] : count_symbols(object); i < count; i++)
        if (symbols[i].st_shndx == SHN_UNDEF && ELF64_ST_BIND(symbols[i].st_info) == STB_WEAK &&
            !strncmp(names + symbols[i].st_name, prefix, strlen(prefix)))
            return true;
    return false;
}

void bm_object_each_export(const struct bm_object *object,
                           void (*visit)(const char *name, void *context), void *context)
{
    const Elf64_Sym *symbols = table_of(object, DT_SYMTAB);
    const char *names = table_of(object, DT_STRTAB);
    for (uint32_t i = 0, count = count_symbols(object); i < count; i++)
        if (symbols[i].st_shndx != SHN_UNDEF)
            visit(names + symbols[i].st_name, context);
}

static uintptr_t page_of(uintptr_t address)
{
    return address - address % (uintptr_t) getpagesize();
}

/* The dynamic linker skips local symbols, so this changes a symbol's binding. */
void bm_object_set_exports(const struct bm_object *object, bool (*matches)(const char *name),
                           bool are_visible)
{
    Elf64_Sym *symbols = (Elf64_Sym *) table_of(object, DT_SYMTAB);
    const Elf64_Sym *end = symbols + count_symbols(object);
    const char *names = table_of(object, DT_STRTAB);
    const Elf64_Phdr *home = symbols ? find_segment(object, PT_LOAD, (uintptr_t) symbols) : NULL;
    if (!home)
        return;
    int access = PROT_READ | (home->p_flags & PF_W ? PROT_WRITE : 0) |
                 (home->p_flags & PF_X ? PROT_EXEC : 0);
    void *start = (void *) page_of((uintptr_t) symbols);
    size_t size = (uintptr_t) end - (uintptr_t) start;
    if (mprotect(start, size, access | PROT_WRITE) != 0)
        return;
    for (Elf64_Sym *symbol = symbols; symbol < end; symbol++)
        if (symbol->st_value && matches(names + symbol->st_name))
            symbol->st_info = (unsigned char) ELF64_ST_INFO(are_visible ? STB_GLOBAL : STB_LOCAL,
                                                            ELF64_ST_TYPE(symbol->st_info));
    mprotect(start, size, access);
}

/* After loading, the dynamic linker makes the whole pages of the RELRO segment read-only, so a slot
 * in one of them is made writable for the store. */
void bm_object_redirect(const struct bm_object *object, void **slot, void *function)
{
    uintptr_t address = (uintptr_t) slot;
    const Elf64_Phdr *home = find_segment(object, PT_LOAD, address);
    const Elf64_Phdr *relro = find_segment(object, PT_GNU_RELRO, address);
    bool is_sealed = relro && address < page_of(object->base + relro->p_vaddr + relro->p_memsz);
    void *page = (void *) page_of(address);
    if (!home || !(home->p_flags & PF_W) ||
        (is_sealed && mprotect(page, 1, PROT_READ | PROT_WRITE) != 0))
        return;
    __atomic_store_n(slot, function, __ATOMIC_RELEASE);
    if (is_sealed)
        mprotect(page, 1, PROT_READ);
}
