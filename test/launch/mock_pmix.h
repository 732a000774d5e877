/* The state of the mock PMIx, which a test sets and reads. */
#ifndef TEST_LAUNCH_MOCK_PMIX_H
#define TEST_LAUNCH_MOCK_PMIX_H

struct mock_pmix {
    char *xml;      /* the topology that the server offers */
    int references; /* to the connection, which is open if there are any */
    int init_calls;
};

extern struct mock_pmix mock_pmix;

#endif
