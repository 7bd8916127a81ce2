/* Prints what a program can observe where vendors differ. The output must depend on the front alone. */
#include "check.h"

static int rank;
static const char *handled_on = "nothing";

#define SAY(...) (rank == 0 ? printf(__VA_ARGS__) : 0)

static void note(MPI_Comm *comm, int *code, ...) { handled_on = *comm == WORLD ? "world" : "self"; }

static MPI_Datatype resized(MPI_Datatype old, MPI_Aint lower, MPI_Aint extent) {
    MPI_Type_create_resized(old, lower, extent, &old);
    return old;
}

static MPI_Datatype corner(MPI_Datatype old, int rows, int columns) {
    MPI_Type_create_subarray(2, (int[]){rows, columns}, (int[]){1, 1}, (int[]){0, 0}, MPI_ORDER_C, old, &old);
    return old;
}

static MPI_Datatype pair(MPI_Datatype first, MPI_Aint place, MPI_Datatype second) {
    MPI_Type_create_struct(2, (int[]){1, 1}, (MPI_Aint[]){0, place}, (MPI_Datatype[]){first, second}, &first);
    return first;
}

static void extents(void) {
    MPI_Datatype types[] = {
        pair(MPI_SHORT, 2, MPI_CHAR),
        pair(MPI_SHORT, 2, corner(MPI_CHAR, 1, 1)),
        pair(resized(MPI_SHORT, 0, 2), 2, MPI_CHAR),
        pair(MPI_DOUBLE, 0, resized(MPI_INT, 0, 4)),
        pair(corner(MPI_INT, 5, 3), 64, MPI_DOUBLE),
        pair(resized(MPI_DOUBLE, 0, 9), 9, MPI_CHAR),
        pair(MPI_CHAR, 8, resized(MPI_INT, -4, 16)),
        MPI_DATATYPE_NULL};
    MPI_Type_create_hvector(2, 1, 9, MPI_DOUBLE, types + LENGTH(types) - 1);
    SAY("bounds:");
    for (int i = 0; i < LENGTH(types); i++) {
        MPI_Aint lower, extent;
        MPI_Type_get_extent(types[i], &lower, &extent);
        SAY(" %ld+%ld", (long)lower, (long)extent);
    }
    SAY("\n");
}

static void errors_without_an_object(MPI_Comm comm, const char *name) {
    MPI_Errhandler handler;
    MPI_Info info;
    MPI_Comm_create_errhandler(note, &handler);
    MPI_Comm_set_errhandler(comm, handler);
    MPI_Info_create(&info);
    handled_on = "nothing";
    int class = class_of(MPI_Info_delete(info, "absent"));
    SAY("with a handler on %s, class %d goes to %s\n", name, class, handled_on);
    MPI_Info_free(&info), MPI_Errhandler_free(&handler);
    MPI_Comm_set_errhandler(comm, MPI_ERRORS_RETURN);
}

static void status_after_success(void) {
    MPI_Request requests[2];
    MPI_Status statuses[2] = {{.MPI_ERROR = 7}, {.MPI_ERROR = 7}};
    MPI_Irecv(NULL, 0, MPI_INT, rank, 0, WORLD, requests);
    MPI_Isend(NULL, 0, MPI_INT, rank, 0, WORLD, requests + 1);
    MPI_Waitall(2, requests, statuses);
    SAY("MPI_ERROR after MPI_Waitall: %d\n", statuses->MPI_ERROR);
}

static void limits(void) {
    static char text[2000], found[2000];
    const int lengths[] = {0, 35, 36, 63, 64, 127, 128, 255, 256, 511, 1024, 1025};
    MPI_Datatype type = resized(MPI_INT, 0, 4);
    MPI_Info info;
    int class, code, keyval, named, told;
    MPI_Info_create(&info);
    MPI_Add_error_class(&class), MPI_Add_error_code(class, &code);
    MPI_Comm_create_keyval(MPI_COMM_NULL_COPY_FN, MPI_COMM_NULL_DELETE_FN, &keyval, NULL);
    SAY("first class %d, code %d, keyval %d\n", class, code, keyval);
    for (int i = 0; i < LENGTH(lengths); i++) {
        memset(text, 'x', lengths[i]);
        MPI_Type_set_name(type, text), MPI_Type_get_name(type, found, &named);
        MPI_Add_error_string(code, text), MPI_Error_string(code, found, &told);
        int as_key = class_of(MPI_Info_set(info, text, "x")), as_value = class_of(MPI_Info_set(info, "x", text));
        SAY("%d characters: name %d, error string %d, key %d, value %d\n", lengths[i], named, told, as_key, as_value);
    }
}

int main(void) {
    char text[MPI_MAX_ERROR_STRING];
    int major, minor, length;
    MPI_Init(NULL, NULL);
    MPI_Comm_rank(WORLD, &rank);
    MPI_Get_version(&major, &minor);
    MPI_Error_string(MPI_ERR_QUOTA, text, &length);
    SAY("version %d.%d\n%s\n", major, minor, text);
    extents();
    status_after_success();
#ifndef MPI_ABI_VERSION
    errors_without_an_object(WORLD, "world");
    MPI_Comm_set_errhandler(WORLD, MPI_ERRORS_ARE_FATAL);
#endif
    errors_without_an_object(MPI_COMM_SELF, "self");
    limits();
    report(WORLD);
    return MPI_Finalize();
}
