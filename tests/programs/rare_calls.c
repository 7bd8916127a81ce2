/* The calls that need a state which the spec cannot give them, and that no other program makes. */
#include "check.h"

static int rank, peer, flag, number;

static void attributes(MPI_Win window) {
    int keyval;
    void *value;
    MPI_Type_create_keyval(MPI_TYPE_NULL_COPY_FN, MPI_TYPE_NULL_DELETE_FN, &keyval, NULL);
    MPI_Type_set_attr(MPI_INT, keyval, &rank);
    MPI_Type_get_attr(MPI_INT, keyval, &value, &flag);
    CHECK(flag && value == &rank);
    MPI_Type_delete_attr(MPI_INT, keyval);
    MPI_Type_get_attr(MPI_INT, keyval, &value, &flag);
    CHECK(!flag);
    MPI_Win_create_keyval(MPI_WIN_NULL_COPY_FN, MPI_WIN_NULL_DELETE_FN, &keyval, NULL);
    MPI_Win_set_attr(window, keyval, &rank);
    MPI_Win_delete_attr(window, keyval);
    MPI_Win_get_attr(window, keyval, &value, &flag);
    CHECK(!flag);
    MPI_Keyval_create(MPI_NULL_COPY_FN, MPI_NULL_DELETE_FN, &keyval, NULL);
    MPI_Attr_put(WORLD, keyval, &rank);
    MPI_Attr_delete(WORLD, keyval);
    MPI_Attr_get(WORLD, keyval, &value, &flag);
    MPI_Keyval_free(&keyval);
    CHECK(!flag && keyval == MPI_KEYVAL_INVALID);
}

static void groups_of_a_session(void) {
    MPI_Session session;
    MPI_Group world, own, other, remote;
    MPI_Info info;
    MPI_Comm inter;
    char key[MPI_MAX_INFO_KEY];
    MPI_Session_init(MPI_INFO_NULL, MPI_ERRORS_ARE_FATAL, &session);
    MPI_Session_get_pset_info(session, "mpi://WORLD", &info);
    MPI_Info_get_nthkey(info, 0, key);
    MPI_Info_delete(info, key);
    MPI_Info_get_valuelen(info, key, &number, &flag);
    CHECK(!flag);
    MPI_Group_from_session_pset(session, "mpi://WORLD", &world);
    MPI_Group_incl(world, 1, &rank, &own);
    MPI_Group_incl(world, 1, &peer, &other);
    MPI_Intercomm_create_from_groups(own, 0, other, 0, "t", info, MPI_ERRORS_ARE_FATAL, &inter);
    MPI_Comm_remote_group(inter, &remote);
    MPI_Group_compare(remote, other, &number);
    CHECK_EQUAL(number, MPI_IDENT);
    MPI_Comm_free(&inter);
    MPI_Session_finalize(&session);
}

static void gathers(void) {
    int all[4][2], counts[] = {1, 1}, places[] = {1, 0};
    MPI_Count wide_counts[] = {1, 1};
    MPI_Aint wide_places[] = {1, 0};
    MPI_Request r[4];
    MPI_Iallgatherv(&rank, 1, MPI_INT, all[0], counts, places, MPI_INT, WORLD, r);
    MPI_Iallgatherv_c(&rank, 1, MPI_INT, all[1], wide_counts, wide_places, MPI_INT, WORLD, r + 1);
    MPI_Igatherv(&rank, 1, MPI_INT, all[2], counts, places, MPI_INT, 0, WORLD, r + 2);
    MPI_Igatherv_c(&rank, 1, MPI_INT, all[3], wide_counts, wide_places, MPI_INT, 0, WORLD, r + 3);
    MPI_Waitall(4, r, MPI_STATUSES_IGNORE);
    for (int i = 0; i < (rank ? 2 : 4); i++) CHECK(all[i][0] == 1 && all[i][1] == 0);
}

static void packing(void) {
    int pair[] = {3, 4}, back[6] = {0}, block = MPI_DISTRIBUTE_BLOCK, usual = MPI_DISTRIBUTE_DFLT_DARG, two = 2;
    char *bytes;
    MPI_Count size = 2, length = 1, start = 1, ends[4] = {0};
    MPI_Aint end = 0, read = 0;
    MPI_Datatype second, own;
    MPI_Alloc_mem(64, MPI_INFO_NULL, &bytes);
    MPI_Type_create_subarray_c(1, &size, &length, &start, MPI_ORDER_C, MPI_INT, &second);
    MPI_Type_create_darray_c(2, rank, 1, &size, &block, &usual, &two, MPI_ORDER_C, MPI_INT, &own);
    MPI_Type_commit(&second), MPI_Type_commit(&own);
    MPI_Pack_c(pair, 1, second, bytes, 64, ends, WORLD);
    MPI_Unpack_c(bytes, 64, ends + 1, back, 1, own, WORLD);
    MPI_Pack_external("external32", pair, 2, MPI_INT, bytes, 64, &end);
    MPI_Unpack_external_c("external32", bytes, 64, ends + 2, back + 2, 2, MPI_INT);
    MPI_Pack_external_c("external32", pair, 2, MPI_INT, bytes, 64, ends + 3);
    MPI_Unpack_external("external32", bytes, 64, &read, back + 4, 2, MPI_INT);
    CHECK(back[rank] == 4 && bytes[3] == 3 && back[3] == 4 && back[4] == 3);
    MPI_Free_mem(bytes);
}

static void split_file_calls(void) {
    MPI_File file;
    int got[3] = {-1, -1, -1};
    MPI_File_open(WORLD, "split", MPI_MODE_CREATE | MPI_MODE_RDWR, MPI_INFO_NULL, &file);
    MPI_File_write_ordered_begin(file, &rank, 1, MPI_INT);
    MPI_File_write_ordered_end(file, &rank, MPI_STATUS_IGNORE);
    MPI_File_write_ordered(file, &rank, 1, MPI_INT, MPI_STATUS_IGNORE);
    MPI_File_write_ordered_c(file, &rank, 1, MPI_INT, MPI_STATUS_IGNORE);
    MPI_File_write_ordered_begin_c(file, &rank, 1, MPI_INT);
    MPI_File_write_ordered_end(file, &rank, MPI_STATUS_IGNORE);
    MPI_File_write_shared(file, &rank, 1, MPI_INT, MPI_STATUS_IGNORE);
    MPI_File_write_shared_c(file, &rank, 1, MPI_INT, MPI_STATUS_IGNORE);
    MPI_File_sync(file), MPI_Barrier(WORLD), MPI_File_sync(file);
    MPI_File_write_at_all_begin(file, 4 * rank, &peer, 1, MPI_INT);
    MPI_File_write_at_all_end(file, &peer, MPI_STATUS_IGNORE);
    MPI_File_seek(file, 4 * rank + 100, MPI_SEEK_SET);
    MPI_File_write_all_begin(file, &peer, 1, MPI_INT);
    MPI_File_write_all_end(file, &peer, MPI_STATUS_IGNORE);
    MPI_File_seek(file, -4, MPI_SEEK_CUR);
    MPI_File_read_all_begin(file, got, 1, MPI_INT);
    MPI_File_read_all_end(file, got, MPI_STATUS_IGNORE);
    MPI_File_read_at_all_begin(file, 4 * rank, got + 1, 1, MPI_INT);
    MPI_File_read_at_all_end(file, got + 1, MPI_STATUS_IGNORE);
    MPI_File_seek_shared(file, 0, MPI_SEEK_SET);
    MPI_File_read_ordered_begin(file, got + 2, 1, MPI_INT);
    MPI_File_read_ordered_end(file, got + 2, MPI_STATUS_IGNORE);
    for (int i = 0; i < 3; i++) CHECK_EQUAL(got[i], peer);
    MPI_File_close(&file);
    MPI_Barrier(WORLD);
    if (rank == 0) MPI_File_delete("split", MPI_INFO_NULL), CHECK(access("split", F_OK));
}

static void epochs(MPI_Win window, int *cell) {
    MPI_Group world, other;
    MPI_Comm_group(WORLD, &world);
    MPI_Group_incl(world, 1, &peer, &other);
    for (int round = 0; round < 2; round++) {
        int sent = rank + 10 * round;
        MPI_Win_post(other, 0, window);
        MPI_Win_start(other, 0, window);
        MPI_Put(&sent, 1, MPI_INT, peer, 0, 1, MPI_INT, window);
        MPI_Win_complete(window);
        if (round == 0) MPI_Win_wait(window);
        for (flag = round == 0; !flag;) MPI_Win_test(window, &flag);
        CHECK_EQUAL(*cell, peer + 10 * round);
    }
    MPI_Barrier(WORLD);
    MPI_Win_lock_all(0, window);
    MPI_Get(&number, 1, MPI_INT, peer, 0, 1, MPI_INT, window);
    MPI_Win_flush_local(peer, window), MPI_Win_flush_local_all(window);
    MPI_Win_flush(peer, window), MPI_Win_flush_all(window), MPI_Win_sync(window);
    CHECK_EQUAL(number, rank + 10);
    MPI_Win_unlock_all(window);
}

static void windows(void) {
    MPI_Win made[6];
    int cells[2], *cell;
    MPI_Win_allocate_shared(4, 4, MPI_INFO_NULL, WORLD, &cell, made);
    MPI_Win_allocate_shared_c(4, 4, MPI_INFO_NULL, WORLD, &cell, made + 1);
    MPI_Win_allocate_c(4, 4, MPI_INFO_NULL, WORLD, &cell, made + 2);
    epochs(made[2], cell);
    MPI_Win_create(cells, 4, 4, MPI_INFO_NULL, WORLD, made + 3);
    MPI_Win_create_c(cells + 1, 4, 4, MPI_INFO_NULL, WORLD, made + 4);
    MPI_Win_create_dynamic(MPI_INFO_NULL, WORLD, made + 5);
    MPI_Win_attach(made[5], &number, sizeof number);
    MPI_Win_detach(made[5], &number);
    attributes(made[0]);
    for (int i = 0; i < LENGTH(made); i++) MPI_Win_free(made + i);
}

static void graphs(void) {
    int index[] = {1, 2}, edges[] = {1, 0}, found[4], sizes[2] = {0};
    MPI_Comm graph, ring, line;
    MPI_Dims_create(6, 2, sizes);
    CHECK(sizes[0] == 3 && sizes[1] == 2);
    MPI_Graph_map(WORLD, 2, index, edges, &number);
    MPI_Graph_create(WORLD, 2, index, edges, 0, &graph);
    MPI_Graphdims_get(graph, sizes, sizes + 1);
    MPI_Graph_get(graph, 2, 2, found, found + 2);
    CHECK(sizes[0] == 2 && sizes[1] == 2 && found[1] == 2 && found[2] == 1);
    MPI_Graph_neighbors_count(graph, rank, &number);
    MPI_Graph_neighbors(graph, rank, 1, found);
    CHECK(number == 1 && found[0] == peer);
    MPI_Dist_graph_create_adjacent(WORLD, 1, &peer, index, 1, &peer, index, MPI_INFO_NULL, 0, &ring);
    MPI_Dist_graph_neighbors(ring, 1, found, found + 1, 1, found + 2, found + 3);
    CHECK(found[0] == peer && found[1] == 1 && found[2] == peer);
    MPI_Cart_create(WORLD, 1, index + 1, edges, 0, &line);
    MPI_Cart_coords(line, peer, 1, found);
    CHECK_EQUAL(found[0], peer);
    MPI_Comm_free(&graph), MPI_Comm_free(&ring), MPI_Comm_free(&line);
}

/* The first integer that can be written, and the first enumeration. */
static void control_variables(void) {
    int count, is_written = 0, is_enumerated = 0;
    char name[256];
    MPI_T_cvar_get_num(&count);
    for (int i = 0; i < count; i++) {
        int length = sizeof name, verbosity, binding, scope, value;
        MPI_Datatype datatype;
        MPI_T_enum items;
        MPI_T_cvar_handle handle;
        if (MPI_T_cvar_get_info(i, name, &length, &verbosity, &datatype, &items, NULL, &(int){0}, &binding, &scope))
            continue;
        if (datatype != MPI_INT || binding != MPI_T_BIND_NO_OBJECT) continue;
        if (scope != MPI_T_SCOPE_CONSTANT && scope != MPI_T_SCOPE_READONLY && !is_written) {
            CHECK(!MPI_T_cvar_get_index(name, &number) && number == i);
            CHECK(!MPI_T_cvar_handle_alloc(i, NULL, &handle, &number) && !MPI_T_cvar_read(handle, &value));
            is_written = !MPI_T_cvar_write(handle, &value);
            CHECK(!MPI_T_cvar_handle_free(&handle));
        }
        if (items == MPI_T_ENUM_NULL || is_enumerated++) continue;
        CHECK(!MPI_T_enum_get_info(items, &number, name, &(int){sizeof name}) && number > 0);
        CHECK(!MPI_T_enum_get_item(items, 0, &value, name, &(int){sizeof name}));
    }
    CHECK(!MPI_T_category_get_info(0, name, &(int){sizeof name}, NULL, &(int){0}, &count, &count, &count));
    CHECK(!MPI_T_category_get_index(name, &number) && number == 0);
}

static void performance_variables(void) {
    MPI_T_pvar_session session;
    MPI_T_pvar_handle handle;
    MPI_Comm world = WORLD;
    unsigned lengths[2] = {9, 9};
    CHECK(!MPI_T_pvar_session_create(&session));
    if (!MPI_T_pvar_get_index("pml_ob1_posted_recvq_length", MPI_T_PVAR_CLASS_SIZE, &number)) {
        CHECK(!MPI_T_pvar_handle_alloc(session, number, &world, &handle, &number) && number == 2);
        CHECK(!MPI_T_pvar_read(session, handle, lengths) && lengths[peer] == 0);
        CHECK(!MPI_T_pvar_handle_free(session, &handle));
    }
    CHECK(!MPI_T_pvar_start(session, MPI_T_PVAR_ALL_HANDLES));
    CHECK(!MPI_T_pvar_stop(session, MPI_T_PVAR_ALL_HANDLES));
    CHECK(!MPI_T_pvar_reset(session, MPI_T_PVAR_ALL_HANDLES));
    CHECK(!MPI_T_pvar_session_free(&session));
}

int main(void) {
    MPI_Init(NULL, NULL);
    MPI_T_init_thread(MPI_THREAD_SINGLE, &number);
    MPI_Comm_rank(WORLD, &rank);
    MPI_File_set_errhandler(MPI_FILE_NULL, MPI_ERRORS_ARE_FATAL);
    peer = 1 - rank;
    groups_of_a_session(), gathers(), packing(), split_file_calls(), windows(), graphs();
    control_variables(), performance_variables();
    report(WORLD);
    return MPI_Finalize();
}
