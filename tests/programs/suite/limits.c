#include "suite.h"

enum { GUARD = 0x5a, ROOM = 9000 };

static char *letters(char *text, int length) {
    text[length] = 0;
    return memset(text, 'x', length);
}

static int is_guarded_from(const char *buffer, int start) {
    while (start < ROOM && buffer[start] == GUARD) start++;
    return start == ROOM;
}

CASE(nothing_is_written_past_the_headers_limits) {
    char buffer[ROOM];
    int length;
    MPI_Get_library_version(memset(buffer, GUARD, ROOM), &length);
    CHECK(is_guarded_from(buffer, MPI_MAX_LIBRARY_VERSION_STRING) && length == (int)strlen(buffer));
    MPI_Get_processor_name(memset(buffer, GUARD, ROOM), &length);
    CHECK(is_guarded_from(buffer, MPI_MAX_PROCESSOR_NAME) && length == (int)strlen(buffer));
    MPI_Error_string(MPI_ERR_TRUNCATE, memset(buffer, GUARD, ROOM), &length);
    CHECK(is_guarded_from(buffer, MPI_MAX_ERROR_STRING) && length == (int)strlen(buffer));
}

CASE(names_and_infos_hold_what_the_header_promises) {
    char key[MPI_MAX_INFO_KEY], given[ROOM], found[ROOM];
    int length, flag;
    MPI_Comm comm;
    MPI_Info info;
    MPI_Info_create(&info);
    MPI_Info_set(info, letters(key, MPI_MAX_INFO_KEY - 1), letters(given, MPI_MAX_INFO_VAL - 1));
    MPI_Info_set(info, "empty", "");
    MPI_Comm_dup_with_info(WORLD, info, &comm);
    MPI_Info_get(info, key, MPI_MAX_INFO_VAL, found, &flag);
    CHECK(flag && !strcmp(found, given));
    MPI_Info_get(info, "empty", 1, found, &flag);
    CHECK(flag && !*found);
    MPI_Comm_set_name(comm, letters(given, MPI_MAX_OBJECT_NAME - 1));
    MPI_Comm_get_name(comm, memset(found, GUARD, ROOM), &length);
    CHECK(length == MPI_MAX_OBJECT_NAME - 1 && !strcmp(found, given));
    CHECK(is_guarded_from(found, MPI_MAX_OBJECT_NAME));
    MPI_Comm_set_name(comm, "short");
    MPI_Comm_get_name(comm, found, &length);
    CHECK(!strcmp(found, "short"));
    MPI_Info_free(&info), MPI_Comm_free(&comm);
}
