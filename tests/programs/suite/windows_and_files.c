#include "suite.h"

CASE(window_attributes_and_assertions_are_the_callers) {
    MPI_Win window;
    int *memory, *value, flag, one = 1, old;
    MPI_Win_allocate(64, sizeof *memory, MPI_INFO_NULL, WORLD, &memory, &window);
    MPI_Win_get_attr(window, MPI_WIN_CREATE_FLAVOR, &value, &flag);
    CHECK(flag && *value == MPI_WIN_FLAVOR_ALLOCATE);
    MPI_Win_get_attr(window, MPI_WIN_MODEL, &value, &flag);
    CHECK(flag && *value == MPI_WIN_UNIFIED);
    MPI_Win_get_attr(window, MPI_WIN_BASE, &value, &flag);
    CHECK(flag && value == memory);
    MPI_Win_fence(MPI_MODE_NOPRECEDE, window);
    MPI_Put(&rank, 1, MPI_INT, peer, 0, 1, MPI_INT, window);
    MPI_Put(&rank, 1, MPI_INT, MPI_PROC_NULL, 0, 1, MPI_INT, window);
    MPI_Win_fence(MPI_MODE_NOSUCCEED | MPI_MODE_NOSTORE, window);
    CHECK_EQUAL(*memory, peer);
    MPI_Barrier(WORLD);
    MPI_Win_lock(MPI_LOCK_EXCLUSIVE, peer, 0, window);
    MPI_Accumulate(&one, 1, MPI_INT, peer, 0, 1, MPI_INT, MPI_SUM, window);
    MPI_Get_accumulate(NULL, 0, MPI_DATATYPE_NULL, &old, 1, MPI_INT, peer, 0, 1, MPI_INT, MPI_NO_OP, window);
    MPI_Win_unlock(peer, window);
    CHECK_EQUAL(old, rank + 1);
    MPI_Win_free(&window);
    CHECK(window == MPI_WIN_NULL);
}

CASE(a_window_starts_at_any_address) {
    _Alignas(16) int memory[8] = {0};
    int *base, flag, own = 1 + rank;
    MPI_Win window;
    MPI_Win_create(memory + 3, 2 * sizeof(int), sizeof(int), MPI_INFO_NULL, WORLD, &window);
    MPI_Win_fence(0, window);
    MPI_Put(&own, 1, MPI_INT, peer, 0, 1, MPI_INT, window);
    MPI_Accumulate(&own, 1, MPI_INT, rank, 1, 1, MPI_INT, MPI_SUM, window);
    MPI_Win_fence(0, window);
    CHECK_EQUAL(memory[3], 1 + peer);
    CHECK_EQUAL(memory[4], own);
    MPI_Win_get_attr(window, MPI_WIN_BASE, &base, &flag);
    CHECK(flag && base == memory + 3);
    MPI_Win_free(&window);
}

CASE(shared_memory_is_found_and_other_windows_may_be_asked) {
    MPI_Win window;
    MPI_Aint size;
    int *own, *other, unit;
    MPI_Win_allocate_shared(64, 4, MPI_INFO_NULL, WORLD, &own, &window);
    *own = rank;
    MPI_Win_fence(0, window);
    MPI_Win_shared_query(window, peer, &size, &unit, &other);
    CHECK(size == 64 && unit == 4 && *other == peer);
    MPI_Win_free(&window);
#if HAS_MPI(5, 0)
    MPI_Win_allocate(64, 4, MPI_INFO_NULL, WORLD, &own, &window);
    MPI_Win_shared_query_c(window, rank, &size, &(MPI_Aint){0}, &other);
    CHECK(size == 0 || other == own);
    MPI_Win_free(&window);
#endif
}

static __attribute__((noinline)) void soil_the_stack(void) {
    volatile char room[4096];
    for (int i = 0; i < LENGTH(room); i++) room[i] = 1;
}

CASE(files_take_modes_views_and_seeks) {
    const int mode = MPI_MODE_CREATE | MPI_MODE_RDWR | MPI_MODE_DELETE_ON_CLOSE;
    char representation[MPI_MAX_DATAREP_STRING];
    MPI_File file;
    MPI_Datatype unit, pattern;
    MPI_Offset place;
    MPI_Status status = {0};
    int found, both[2];
    CHECK_CLASS(MPI_File_open(WORLD, "absent", MPI_MODE_RDONLY, MPI_INFO_NULL, &file), MPI_ERR_NO_SUCH_FILE);
    CHECK_EQUAL(MPI_File_open(WORLD, "data", mode, MPI_INFO_NULL, &file), MPI_SUCCESS);
    MPI_File_set_errhandler(file, MPI_ERRORS_ARE_FATAL);
    MPI_File_get_amode(file, &found);
    CHECK_EQUAL(found, mode);
#ifdef HAS_C2F
    CHECK(MPI_File_f2c(MPI_File_c2f(file)) == file);
#endif
    MPI_File_set_view(file, 0, MPI_INT, MPI_INT, "native", MPI_INFO_NULL);
    MPI_File_get_view(file, &place, &unit, &pattern, representation);
    CHECK(unit == MPI_INT && !strcmp(representation, "native"));
    MPI_File_write_at_all(file, rank, &peer, 1, MPI_INT, &status);
    MPI_File_sync(file), MPI_Barrier(WORLD), MPI_File_sync(file);
    MPI_File_seek(file, -1, MPI_SEEK_END);
    MPI_File_seek(file, -1, MPI_SEEK_CUR);
    soil_the_stack();
    MPI_File_read(file, both, 2, MPI_INT, &status);
    MPI_Test_cancelled(&status, &found);
    CHECK(!found);
    MPI_Get_count(&status, MPI_INT, &found);
    CHECK(found == 2 && both[0] == 1 && both[1] == 0);
    MPI_File_close(&file);
    CHECK(file == MPI_FILE_NULL);
}
