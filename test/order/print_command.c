/* Prints its arguments as bindmap prints a user's command in a line that it suggests. */
#include "cli/render/suggest.h"

int main(int argc, char **argv)
{
    (void) argc;
    cli_print_command(stdout, argv + 1);
    return 0;
}
