/* Makes one allocation or system call of the library fail. The link sends them all here. */
#ifndef TEST_CREATE_INJECT_H
#define TEST_CREATE_INJECT_H

/* Fail the call that comes after skipped others. */
void inject_arm(int skipped);

/* Stop, and name the call that was made to fail; NULL if there were too few calls. */
const char *inject_disarm(void);

/* Blocks, sets and topologies that the library holds, give or take a constant. */
long inject_outstanding(void);

#endif
