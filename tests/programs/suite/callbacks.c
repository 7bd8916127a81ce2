#include "suite.h"

static MPI_Datatype expected_type;
static int calls;

static void keep_digits(void *in, void *inout, int *length, MPI_Datatype *type) {
    CHECK(*type == expected_type);
    for (int i = 0; i < *length; i++) ((int *)inout)[i] += 10 * ((int *)in)[i];
}

CASE(a_reduction_gets_the_callers_datatype_even_after_its_op_is_freed) {
    MPI_Datatype types[2] = {MPI_INT};
    MPI_Type_contiguous(1, MPI_INT, types + 1);
    MPI_Type_commit(types + 1);
    for (int i = 0; i < 2; i++) {
        MPI_Op op;
        MPI_Request request;
        int digit = rank + 1, number;
        MPI_Op_create(keep_digits, 0, &op);
        MPI_Iallreduce(&digit, &number, 1, expected_type = types[i], op, WORLD, &request);
        MPI_Op_free(&op);
        MPI_Wait(&request, MPI_STATUS_IGNORE);
        CHECK(number == 12 && op == MPI_OP_NULL);
    }
    MPI_Type_free(types + 1);
}

CASE(operations_have_no_fixed_pool) {
    static MPI_Op ops[5000];
    expected_type = MPI_INT;
    for (int i = 0; i < LENGTH(ops); i++) MPI_Op_create(keep_digits, 0, ops + i);
    for (int i = 0; i < LENGTH(ops); i++) {
        int number = 7;
        MPI_Reduce_local(&i, &number, 1, MPI_INT, ops[i]);
        CHECK_EQUAL(number, 10 * i + 7);
        MPI_Op_free(ops + i);
    }
}

static MPI_Comm expected_comm;
static int expected_keyval;

static int copy_plus_one(MPI_Comm comm, int keyval, void *state, void *value, void *copy, int *flag) {
    CHECK(comm == expected_comm && keyval == expected_keyval && state == &calls);
    *(char **)copy = (char *)value + 1;
    *flag = 1;
    return MPI_SUCCESS;
}

static int count_deletion(MPI_Comm comm, int keyval, void *value, void *state) {
    CHECK(comm == expected_comm && keyval == expected_keyval && value);
    ++*(int *)state;
    return MPI_SUCCESS;
}

CASE(attribute_callbacks_get_the_callers_handles_and_outlive_their_keyval) {
    static char text[] = "ab";
    MPI_Comm copy;
    char *value;
    int keyval, flag;
    calls = 0;
    MPI_Comm_create_keyval(copy_plus_one, count_deletion, &keyval, &calls);
    expected_keyval = keyval;
    MPI_Comm_set_attr(expected_comm = WORLD, keyval, text);
    MPI_Comm_dup(WORLD, &copy);
    MPI_Comm_get_attr(copy, keyval, &value, &flag);
    CHECK(flag && value == text + 1);
    MPI_Comm_delete_attr(WORLD, keyval);
    MPI_Comm_free_keyval(&keyval);
    CHECK_EQUAL(keyval, MPI_KEYVAL_INVALID);
    expected_comm = copy;
    MPI_Comm_free(&copy);
    CHECK_EQUAL(calls, 2);
}

CASE(predefined_callbacks_work_on_thousands_of_keyvals) {
    static int keyvals[2000];
    MPI_Datatype type, copy;
    MPI_Type_contiguous(2, MPI_INT, &type);
    for (int i = 0; i < LENGTH(keyvals); i++) {
        MPI_Type_create_keyval(i % 2 ? MPI_TYPE_DUP_FN : MPI_TYPE_NULL_COPY_FN,
                               MPI_TYPE_NULL_DELETE_FN, keyvals + i, NULL);
        MPI_Type_set_attr(type, keyvals[i], keyvals + i);
    }
    MPI_Type_dup(type, &copy);
    for (int i = 0, flag, *value; i < LENGTH(keyvals); i++) {
        MPI_Type_get_attr(copy, keyvals[i], &value, &flag);
        CHECK(flag == i % 2 && (!flag || value == keyvals + i));
        MPI_Type_free_keyval(keyvals + i);
    }
    MPI_Type_free(&type), MPI_Type_free(&copy);
}

static int describe(void *state, MPI_Status *status) {
    status->MPI_SOURCE = MPI_PROC_NULL, status->MPI_TAG = *(int *)state;
    MPI_Status_set_cancelled(status, 0);
    return MPI_Status_set_elements(status, MPI_INT, 5);
}
static int forget(void *state) { return *(int *)state = MPI_SUCCESS; }
static int cancel(void *state, int is_complete) { return MPI_SUCCESS; }

CASE(a_generalized_request_fills_the_callers_status) {
    MPI_Request request;
    MPI_Status status;
    int state = 8, count;
    MPI_Grequest_start(describe, forget, cancel, &state, &request);
    MPI_Grequest_complete(request);
    MPI_Wait(&request, &status);
    MPI_Get_count(&status, MPI_INT, &count);
    CHECK(status.MPI_SOURCE == MPI_PROC_NULL && status.MPI_TAG == 8 && count == 5 && state == 0);
}
