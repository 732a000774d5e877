/* The ELF objects that this process has loaded: the program and its shared libraries.
 *
 * An object calls a function that it imports through a slot in its global offset table, which the
 * dynamic linker fills in. Writing to that slot redirects the calls of this one object, and of no
 * other. */
#ifndef BM_PRELOAD_ELF_H
#define BM_PRELOAD_ELF_H

#include <link.h>
#include <stdbool.h>

struct bm_object {
    int number;       /* in the order of loading; the program is 0 */
    const char *path; /* empty for the program */
    uintptr_t base;
    const Elf64_Phdr *segments;
    int segment_count;
};

/* Find an object by its number, or by an address in it. False if there is none. */
bool bm_object_by_number(int number, struct bm_object *object);
bool bm_object_at(const void *address, struct bm_object *object);

bool bm_object_holds(const struct bm_object *object, const void *address);

/* Returns the object whose loading brought this one in: the program, or the object that was passed
 * to dlopen. It can be the object itself. */
struct bm_object bm_object_root(const struct bm_object *object);

struct bm_import {
    const char *name;
    void **slot;
    bool is_defined; /* the object defines the name too, though another can override that */
    /* The slot holds the address of a weak symbol, and would be NULL if nothing defined that. */
    bool is_optional;
};

/* Call visit for each import of the object, or for each name that it exports. */
void bm_object_each_import(const struct bm_object *object,
                           void (*visit)(const struct bm_import *import, void *context),
                           void *context);
void bm_object_each_export(const struct bm_object *object,
                           void (*visit)(const char *name, void *context), void *context);

/* Whether the object uses an undefined weak symbol whose name starts with prefix. This takes much
 * less time than visiting its imports. */
bool bm_object_has_weak_import(const struct bm_object *object, const char *prefix);

/* Hide those of the object's exports whose names match, or show them again. A hidden name is not
 * found by dlsym, nor by the imports that are bound from now on. */
void bm_object_set_exports(const struct bm_object *object, bool (*matches)(const char *name),
                           bool are_visible);

/* Make the object call function through that slot. Other threads may be calling meanwhile. */
void bm_object_redirect(const struct bm_object *object, void **slot, void *function);

#endif
