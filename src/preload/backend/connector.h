/* Loading a module so that it can use a library which it does not name. */
#ifndef BM_PRELOAD_BACKEND_CONNECTOR_H
#define BM_PRELOAD_BACKEND_CONNECTOR_H

/* Load the module at a path, and bind its undefined symbols as if it had been linked to library,
 * the path of a library that is already loaded. Neither joins the global scope. What else the
 * module needs is looked for beside library first, so that a conda environment gets its own hwloc.
 * Returns the module's handle, or else NULL, and then bindmap_last_error says why. */
void *bm_connector_open(const char *module, const char *library);

#endif
