/* Load a program as a plug-in, outside the global scope, as Python loads mpi4py; then run it. */
#include <dlfcn.h>
#include <stdio.h>

int main(int argc, char **argv)
{
    void *plugin = argc > 1 ? dlopen(argv[1], RTLD_NOW | RTLD_LOCAL) : NULL;
    if (!plugin) {
        fprintf(stderr, "plugin_loader: %s\n", dlerror());
        return 1;
    }
    int (*run)(int, char **) = (int (*)(int, char **)) dlsym(plugin, "main");
    return run(argc - 1, argv + 1);
}
