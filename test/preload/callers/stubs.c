/* A sequential module in C with stubs of MPI. Its last call compiles to a jump, so the return
 * address does not tell whose call it is. */
int MPI_Allreduce(const int *send, int *receive, int count, int type, int op, int comm);
void sum(int *value);

int MPI_Allreduce(const int *send, int *receive, int count, int type, int op, int comm)
{
    *receive = *send + count + type + op + comm;
    return 0;
}

void sum(int *value)
{
    MPI_Allreduce(value, value, 1, 0, 0, 0);
}
