/* Assertions for the programs here, which must build where check is not installed. */
#ifndef EXPECT_H
#define EXPECT_H

#include <stdio.h>
#include <stdlib.h>

#define EXPECT(condition)                                                                                              \
    ((condition) ? (void)0                                                                                             \
                 : (fprintf(stderr, "%s:%d: failed: %s\n", __FILE__, __LINE__, #condition), explain(), exit(1)))

/* Prints what else is known about a failure. */
static void explain(void);

#endif
