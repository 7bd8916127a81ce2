#include "suite.h"

CASE(constants_hide_in_the_contents_of_a_datatype) {
    /* 19 is MPI_DISTRIBUTE_DFLT_DARG in the standard ABI, and a plain block size elsewhere. */
    int sizes[3] = {8, 40, 6}, grid[3] = {2, 1, 1}, found[16], combiner, i, a, d;
    int ways[3] = {MPI_DISTRIBUTE_BLOCK, MPI_DISTRIBUTE_CYCLIC, MPI_DISTRIBUTE_NONE};
    int blocks[3] = {MPI_DISTRIBUTE_DFLT_DARG, 19, MPI_DISTRIBUTE_DFLT_DARG};
    MPI_Datatype type, member;
    MPI_Aint none;
    MPI_Type_create_darray(2, rank, 3, sizes, ways, blocks, grid, MPI_ORDER_FORTRAN, MPI_SHORT, &type);
    MPI_Type_get_envelope(type, &i, &a, &d, &combiner);
    CHECK(combiner == MPI_COMBINER_DARRAY && i == 16 && a == 0 && d == 1);
    MPI_Type_get_contents(type, i, a, d, found, &none, &member);
    CHECK(!memcmp(found + 6, ways, sizeof ways) && !memcmp(found + 9, blocks, sizeof blocks));
    CHECK(found[15] == MPI_ORDER_FORTRAN && member == MPI_SHORT);
    MPI_Type_free(&type);
    MPI_Type_create_subarray(3, sizes, grid, grid, MPI_ORDER_C, MPI_INT, &type);
    MPI_Type_get_contents(type, 11, 0, 1, found, &none, &member);
    CHECK(found[10] == MPI_ORDER_C && found[1] == 8 && member == MPI_INT);
    MPI_Type_free(&type);
}

CASE(addresses_keep_all_their_bits) {
    static double far = 1.5;
    int near = 7 * (1 - rank), lengths[2] = {1, 1};
    MPI_Aint places[2];
    MPI_Datatype members[2] = {MPI_DOUBLE, MPI_INT}, type;
    far = rank ? 0 : 1.5;
    MPI_Get_address(&far, places), MPI_Get_address(&near, places + 1);
    CHECK(places[1] == (MPI_Aint)&near && MPI_Aint_diff(MPI_Aint_add(places[1], 8), places[1]) == 8);
    MPI_Type_create_struct(2, lengths, places, members, &type);
    MPI_Type_commit(&type);
    MPI_Bcast(MPI_BOTTOM, 1, type, 0, WORLD);
    CHECK(*(volatile double *)&far == 1.5 && *(volatile int *)&near == 7);
    MPI_Type_free(&type);
}

CASE(each_predefined_datatype_is_the_one_of_its_name) {
#define OF(type, c) {type, #type, sizeof(c)}
    const struct { MPI_Datatype type; const char *name; int size; } all[] = {
        OF(MPI_CHAR, char), OF(MPI_SHORT, short), OF(MPI_INT, int), OF(MPI_LONG, long),
        OF(MPI_UNSIGNED, int), OF(MPI_UNSIGNED_LONG, long), OF(MPI_FLOAT, float), OF(MPI_DOUBLE, double),
        OF(MPI_LONG_DOUBLE, long double), OF(MPI_BYTE, char), OF(MPI_INT8_T, char), OF(MPI_UINT64_T, long),
        OF(MPI_AINT, MPI_Aint), OF(MPI_COUNT, MPI_Count), OF(MPI_OFFSET, MPI_Offset), OF(MPI_2INT, long),
        OF(MPI_C_BOOL, char), OF(MPI_C_DOUBLE_COMPLEX, double[2]), OF(MPI_CXX_BOOL, char),
        OF(MPI_INTEGER, int), OF(MPI_LOGICAL, int), OF(MPI_REAL, float), OF(MPI_DOUBLE_PRECISION, double),
        OF(MPI_INTEGER8, long), OF(MPI_COMPLEX, float[2]), OF(MPI_CHARACTER, char)};
    for (int i = 0, size, length; i < LENGTH(all); i++) {
        char name[MPI_MAX_OBJECT_NAME];
        MPI_Type_size(all[i].type, &size);
        MPI_Type_get_name(all[i].type, name, &length);
        check_that(size == all[i].size && !strcmp(name, all[i].name), all[i].name, __FILE__, __LINE__);
    }
}

#if HAS_MPI(5, 0)
CASE(an_optional_datatype_works_or_is_refused_by_name) {
#define NAMED(type, key) {type, #type, key "_supported"}
    const struct { MPI_Datatype type; const char *name, *key; } all[] = {
        NAMED(MPI_INTEGER1, "mpi_integer1"), NAMED(MPI_INTEGER16, "mpi_integer16"),
        NAMED(MPI_LOGICAL1, "mpi_logical1"), NAMED(MPI_LOGICAL16, "mpi_logical16"),
        NAMED(MPI_REAL2, "mpi_real2"), NAMED(MPI_REAL16, "mpi_real16"), NAMED(MPI_COMPLEX4, "mpi_complex4")};
    MPI_Info info;
    MPI_Abi_get_fortran_info(&info);
    for (int i = 0; i < LENGTH(all); i++) {
        char said[8], text[MPI_MAX_ERROR_STRING], data[32] = {(char)rank};
        int size, flag, length = sizeof said;
        MPI_Type_size(all[i].type, &size);
        MPI_Info_get_string(info, all[i].key, &length, said, &flag);
        CHECK(flag && !strcmp(said, size == MPI_UNDEFINED ? "false" : "true"));
        int code = MPI_Bcast(data, 1, all[i].type, 1, lenient);
        MPI_Error_string(code, text, &length);
        if (size == MPI_UNDEFINED) CHECK(class_of(code) == MPI_ERR_TYPE && strstr(text, all[i].name));
        else CHECK(code == MPI_SUCCESS && data[0] == 1);
    }
    MPI_Info_free(&info);
}
#endif

#if HAS_MPI(4, 0)
CASE(large_datatypes_decode_as_they_were_made) {
    const MPI_Count many = 5000000011;
    MPI_Datatype type, member;
    MPI_Count i, a, c, d, found[3], size, lower, extent;
    MPI_Aint no_address;
    int combiner, no_integer;
    MPI_Type_vector_c(many, 1, 2, MPI_SHORT, &type);
    MPI_Type_size_c(type, &size);
    MPI_Type_get_extent_c(type, &lower, &extent);
    CHECK(size == 2 * many && lower == 0 && extent == 4 * many - 2);
    MPI_Type_size(type, &combiner);
    CHECK_EQUAL(combiner, MPI_UNDEFINED);
    MPI_Type_get_envelope_c(type, &i, &a, &c, &d, &combiner);
    CHECK(combiner == MPI_COMBINER_VECTOR && i == 0 && a == 0 && c == 3 && d == 1);
    MPI_Type_get_contents_c(type, i, a, c, d, &no_integer, &no_address, found, &member);
    CHECK(found[0] == many && found[1] == 1 && found[2] == 2 && member == MPI_SHORT);
    MPI_Type_free(&type);
}

CASE(a_count_beyond_an_int_does_not_wrap) {
    int out[2] = {1, 2}, in[2] = {0};
    MPI_Status status;
    MPI_Count count;
    /* Wrapped, the receive would have room for one element. */
    MPI_Sendrecv_c(out, 2, MPI_INT, peer, 0, in, (1LL << 32) + 1, MPI_INT, peer, 0, WORLD, &status);
    MPI_Get_count_c(&status, MPI_INT, &count);
    CHECK(count == 2 && in[1] == 2);
    MPI_Pack_size_c(1LL << 32, MPI_INT, WORLD, &count);
    CHECK(count >= 1LL << 34);
}
#endif
