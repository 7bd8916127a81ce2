#include "suite.h"

CASE(predefined_handles_come_back_as_themselves) {
    MPI_Comm comm;
    MPI_Group world, none;
    MPI_Datatype type;
    MPI_Errhandler handler;
    MPI_Comm_split(WORLD, MPI_UNDEFINED, 0, &comm);
    CHECK(comm == MPI_COMM_NULL);
    MPI_Comm_get_parent(&comm);
    CHECK(comm == MPI_COMM_NULL);
    MPI_Comm_group(WORLD, &world);
    MPI_Group_incl(world, 0, &rank, &none);
    CHECK(none == MPI_GROUP_EMPTY);
    MPI_Group_free(&world);
    MPI_Type_match_size(MPI_TYPECLASS_REAL, 8, &type);
    CHECK(type == MPI_REAL8 || type == MPI_DOUBLE || type == MPI_DOUBLE_PRECISION);
    MPI_Comm_get_errhandler(lenient, &handler);
    CHECK(handler == MPI_ERRORS_RETURN);
    MPI_Errhandler_free(&handler);
    CHECK(handler == MPI_ERRHANDLER_NULL && world == MPI_GROUP_NULL);
}

CASE(a_group_that_is_given_twice_is_freed_twice) {
    MPI_Comm comm;
    MPI_Group first, second, other;
    int size;
    MPI_Comm_split(WORLD, 0, peer, &comm);
    MPI_Comm_group(comm, &first);
    MPI_Comm_group(comm, &second);
    MPI_Group_free(&first);
    MPI_Group_incl(second, 1, &rank, &other);
    MPI_Comm_free(&comm);
    MPI_Group_size(second, &size);
    CHECK_EQUAL(size, 2);
    MPI_Group_free(&second), MPI_Group_free(&other);
}

CASE(special_ranks_appear_in_arrays_and_shifts) {
    MPI_Group world, self;
    MPI_Comm line;
    int given[3] = {rank, MPI_PROC_NULL, peer}, found[3], two = 2, open = 0, left, right;
    MPI_Comm_group(WORLD, &world), MPI_Comm_group(MPI_COMM_SELF, &self);
    MPI_Group_translate_ranks(world, 3, given, self, found);
    CHECK(found[0] == 0 && found[1] == MPI_PROC_NULL && found[2] == MPI_UNDEFINED);
    CHECK_EQUAL(given[1], MPI_PROC_NULL);
    MPI_Cart_create(WORLD, 1, &two, &open, 0, &line);
    MPI_Cart_shift(line, 0, 1, &left, &right);
    CHECK(left == (rank ? 0 : MPI_PROC_NULL) && right == (rank ? MPI_PROC_NULL : 1));
    MPI_Group_free(&world), MPI_Group_free(&self), MPI_Comm_free(&line);
}

CASE(special_ranks_appear_behind_attributes) {
    int *value, flag;
    MPI_Comm_get_attr(WORLD, MPI_IO, &value, &flag);
    CHECK(flag && *value == MPI_ANY_SOURCE);
    MPI_Comm_get_attr(WORLD, MPI_HOST, &value, &flag);
    CHECK(!flag || *value == MPI_PROC_NULL);
    MPI_Comm_get_attr(WORLD, MPI_TAG_UB, &value, &flag);
    CHECK(flag && *value >= 32767);
}

CASE(comparisons_and_topologies_are_named) {
    MPI_Comm reversed, graph, node;
    int result, in, out, weighted, *volatile empty = MPI_WEIGHTS_EMPTY;
    MPI_Comm_split(WORLD, 0, peer, &reversed);
    MPI_Comm_split_type(WORLD, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &node);
    const MPI_Comm others[] = {WORLD, node, reversed, MPI_COMM_SELF};
    const int wanted[] = {MPI_IDENT, MPI_CONGRUENT, MPI_SIMILAR, MPI_UNEQUAL};
    for (int i = 0; i < 4; i++) MPI_Comm_compare(WORLD, others[i], &result), CHECK_EQUAL(result, wanted[i]);
    MPI_Topo_test(WORLD, &result);
    CHECK_EQUAL(result, MPI_UNDEFINED);
    MPI_Dist_graph_create_adjacent(WORLD, 0, &peer, empty, 0, &peer, empty, MPI_INFO_NULL, 0, &graph);
    MPI_Topo_test(graph, &result);
    MPI_Dist_graph_neighbors_count(graph, &in, &out, &weighted);
    CHECK(result == MPI_DIST_GRAPH && weighted && in + out == 0);
    MPI_Comm_free(&reversed), MPI_Comm_free(&graph), MPI_Comm_free(&node);
}

#if HAS_MPI(4, 0)
CASE(an_unguided_split_names_its_resource) {
    MPI_Comm part;
    MPI_Info info;
    int length, flag;
    MPI_Info_create(&info);
    MPI_Comm_split_type(WORLD, MPI_COMM_TYPE_HW_UNGUIDED, 0, info, &part);
    MPI_Info_get_valuelen(info, "mpi_hw_resource_type", &length, &flag);
    if (part != MPI_COMM_NULL) CHECK(flag), MPI_Comm_free(&part);
    MPI_Info_free(&info);
}
#endif

#ifdef HAS_C2F
CASE(handles_survive_as_integers) {
    MPI_Info info;
    MPI_Request request;
    MPI_Datatype type;
    MPI_Info_create(&info);
    MPI_Type_contiguous(2, MPI_INT, &type);
    MPI_Recv_init(NULL, 0, MPI_INT, peer, 0, WORLD, &request);
    CHECK(MPI_Comm_f2c(MPI_Comm_c2f(WORLD)) == WORLD && MPI_Comm_f2c(MPI_Comm_c2f(lenient)) == lenient);
    CHECK(MPI_Type_f2c(MPI_Type_c2f(MPI_INT)) == MPI_INT && MPI_Type_f2c(MPI_Type_c2f(type)) == type);
    CHECK(MPI_Info_f2c(MPI_Info_c2f(info)) == info && MPI_Op_f2c(MPI_Op_c2f(MPI_SUM)) == MPI_SUM);
    CHECK(MPI_Request_f2c(MPI_Request_c2f(request)) == request);
    CHECK(MPI_File_f2c(MPI_File_c2f(MPI_FILE_NULL)) == MPI_FILE_NULL);
#if HAS_MPI(5, 0)
    CHECK(MPI_Comm_fromint(MPI_Comm_toint(lenient)) == lenient);
    CHECK(MPI_Request_fromint(MPI_Request_toint(request)) == request);
#endif
    MPI_Info_free(&info), MPI_Type_free(&type), MPI_Request_free(&request);
}
#endif
