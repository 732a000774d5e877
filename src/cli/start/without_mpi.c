/* The entry point of bindmap-main, which is the command without MPI; see cli/live.h. */
#include "cli/live.h"

int main(int argc, char **argv)
{
    return cli_main(argc, argv);
}
