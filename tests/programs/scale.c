/* scale N    N live requests, 70,000 live datatypes, and 10,000 distinct reduction functions */
#include "check.h"

#define X10(each, n) \
    each(n##0) each(n##1) each(n##2) each(n##3) each(n##4) \
    each(n##5) each(n##6) each(n##7) each(n##8) each(n##9)
#define X100(each, n) \
    X10(each, n##0) X10(each, n##1) X10(each, n##2) X10(each, n##3) X10(each, n##4) \
    X10(each, n##5) X10(each, n##6) X10(each, n##7) X10(each, n##8) X10(each, n##9)
#define X1000(each, n) \
    X100(each, n##0) X100(each, n##1) X100(each, n##2) X100(each, n##3) X100(each, n##4) \
    X100(each, n##5) X100(each, n##6) X100(each, n##7) X100(each, n##8) X100(each, n##9)
#define X10000(each, n) \
    X1000(each, n##0) X1000(each, n##1) X1000(each, n##2) X1000(each, n##3) X1000(each, n##4) \
    X1000(each, n##5) X1000(each, n##6) X1000(each, n##7) X1000(each, n##8) X1000(each, n##9)
#define DEFINE(n) static void give_##n(void *in, void *inout, int *length, MPI_Datatype *type) { *(int *)inout = n; }
#define NAME(n) give_##n,

X10000(DEFINE, 1)
static MPI_User_function *const functions[] = {X10000(NAME, 1)};

/* More than the MPICH front's table finds at the first look. */
static void use_many_datatypes(void) {
    static MPI_Datatype types[70000];
    for (int i = 0; i < LENGTH(types); i++) MPI_Type_contiguous(2 + i % 3, MPI_CHAR, types + i), MPI_Type_commit(types + i);
    for (int i = 0; i < LENGTH(types); i++) {
        char in[5] = "";
        MPI_Sendrecv("abcd", 1, types[i], 0, 0, in, 1, types[i], 0, 0, MPI_COMM_SELF, MPI_STATUS_IGNORE);
        CHECK_EQUAL(strlen(in), 2 + i % 3);
        MPI_Type_free(types + i);
    }
}

int main(int argc, char **argv) {
    static MPI_Op ops[LENGTH(functions)];
    int count = atoi(argv[1]), *in = malloc(count * sizeof *in), result;
    MPI_Request *requests = malloc(count * sizeof *requests);
    MPI_Init(NULL, NULL);
    for (int i = 0; i < LENGTH(ops); i++) MPI_Op_create(functions[i], 1, ops + i);
    for (int i = 0; i < LENGTH(ops); i++) {
        MPI_Reduce_local(&i, &result, 1, MPI_INT, ops[i]);
        CHECK_EQUAL(result, 10000 + i);
    }
    for (int i = 0; i < count; i++) MPI_Irecv(in + i, 1, MPI_INT, 0, 0, MPI_COMM_SELF, requests + i);
    for (int i = 0; i < count; i++) MPI_Send(&i, 1, MPI_INT, 0, 0, MPI_COMM_SELF);
    MPI_Waitall(count, requests, MPI_STATUSES_IGNORE);
    for (int i = 0; i < count; i++) CHECK(in[i] == i && requests[i] == MPI_REQUEST_NULL);
    use_many_datatypes();
    report(WORLD);
    return MPI_Finalize();
}
