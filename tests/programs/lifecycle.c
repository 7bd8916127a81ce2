/* What is legal before init and after finalize, and what runs inside finalize. */
#include "check.h"

static int deletions;

static void use_what_needs_no_init(int initialized, int finalized) {
    char text[MPI_MAX_LIBRARY_VERSION_STRING];
    MPI_Info info;
    int major, minor, flag;
    MPI_Get_version(&major, &minor);
    MPI_Get_library_version(text, &flag);
    CHECK(major >= 3 && flag > 0);
    MPI_Initialized(&flag), CHECK_EQUAL(flag, initialized);
    MPI_Finalized(&flag), CHECK_EQUAL(flag, finalized);
    MPI_Info_create(&info);
    MPI_Info_set(info, "key", "value");
    MPI_Info_get(info, "key", 9, text, &flag);
    CHECK(flag && !strcmp(text, "value"));
#if HAS_MPI(5, 0)
    CHECK(MPI_Info_fromint(MPI_Info_toint(info)) == info && MPI_Comm_fromint(MPI_Comm_toint(WORLD)) == WORLD);
#endif
    MPI_Info_free(&info);
    CHECK_CLASS(MPI_ERR_IO, MPI_ERR_IO);
}

static int on_finalize(MPI_Comm comm, int keyval, void *order, void *state) {
    int finalized;
    MPI_Finalized(&finalized);
    CHECK(comm == MPI_COMM_SELF && !finalized && (intptr_t)order == 1 - deletions++);
    return MPI_Barrier(WORLD);
}

int main(void) {
    int provided, count;
    use_what_needs_no_init(0, 0);
    CHECK_EQUAL(MPI_T_init_thread(MPI_THREAD_SINGLE, &provided), MPI_SUCCESS);
    CHECK(MPI_T_cvar_get_num(&count) == MPI_SUCCESS && count > 0);
    MPI_Init(NULL, NULL);
    MPI_T_finalize();
    for (intptr_t order = 0; order < 2; order++) {
        int keyval;
        MPI_Comm_create_keyval(MPI_COMM_NULL_COPY_FN, on_finalize, &keyval, NULL);
        MPI_Comm_set_attr(MPI_COMM_SELF, keyval, (void *)order);
        MPI_Comm_free_keyval(&keyval);
    }
    report(WORLD);
    MPI_Finalize();
    CHECK_EQUAL(deletions, 2);
    use_what_needs_no_init(1, 1);
    return 0;
}
