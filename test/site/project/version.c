/* A program that needs no MPI. */
#include <bindmap.h>
#include <stdio.h>

int main(void)
{
    return puts(bindmap_version()) < 0;
}
