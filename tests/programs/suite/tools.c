#include "suite.h"

CASE(the_tool_interface_returns_its_own_error_classes) {
    int count;
    CHECK_EQUAL(MPI_T_cvar_get_num(&count), MPI_T_ERR_NOT_INITIALIZED);
}

CASE(the_tool_interface_speaks_the_callers_constants) {
    int provided, count, index, readable = 0;
    CHECK_EQUAL(MPI_T_init_thread(MPI_THREAD_FUNNELED, &provided), MPI_SUCCESS);
    CHECK(provided >= MPI_THREAD_SINGLE && provided <= MPI_THREAD_MULTIPLE);
    MPI_T_cvar_get_num(&count);
    for (int i = 0; i < count; i++) {
        char name[256];
        int length = sizeof name, no_text = 0, verbosity, binding, scope;
        MPI_Datatype type;
        MPI_T_enum names;
        if (MPI_T_cvar_get_info(i, name, &length, &verbosity, &type, &names, NULL, &no_text, &binding, &scope))
            continue;
        CHECK(verbosity >= MPI_T_VERBOSITY_USER_BASIC && verbosity <= MPI_T_VERBOSITY_MPIDEV_ALL);
        CHECK(scope >= MPI_T_SCOPE_CONSTANT && scope <= MPI_T_SCOPE_ALL_EQ);
        readable += type == MPI_INT && binding == MPI_T_BIND_NO_OBJECT;
    }
    CHECK(readable > 0);
    CHECK_EQUAL(MPI_T_cvar_get_index("no such variable", &index), MPI_T_ERR_INVALID_NAME);
#if HAS_MPI(4, 0)
    CHECK(MPI_T_event_get_num(&count) == MPI_SUCCESS && count >= 0);
#endif
    CHECK_EQUAL(MPI_T_finalize(), MPI_SUCCESS);
}
