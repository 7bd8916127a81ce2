/* The steps that make and free communicators, sessions and buffers. */
#include "fuzz.h"

Comm *pick_comm(Lane *lane) { return lane->comms + SHARED(lane->comm_count); }

void add_comm(Lane *lane, MPI_Comm handle, int is_of_session) {
    Comm *comm = lane->comms + lane->comm_count++;
    *comm = (Comm){.handle = handle, .serial = lane->comms_made++, .is_of_session = is_of_session};
    MPI_Comm_rank(handle, &comm->rank), MPI_Comm_size(handle, &comm->size);
}

static void before_making_from_groups(Lane *lane) {
    if (faults.blocks_all_while_making_from_groups) MPI_Barrier(lane->comms->handle);
}

static void duplicate_later(Lane *lane, Comm *parent, MPI_Comm *made) {
    MPI_Request request;
    MPI_Info hints;
    MPI_Info_create(&hints), MPI_Info_set(hints, "mpi_assert_exact_length", "false");
    if (SHARED(2)) MPI_Comm_idup(parent->handle, made, &request);
    else MPI_Comm_idup_with_info(parent->handle, hints, made, &request);
    MPI_Info_free(&hints);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
}

/* The first rank on one side, and the rest on the other. */
static void merge_sides(Comm *parent, MPI_Group group, const char *name, MPI_Comm *made) {
    MPI_Comm side, inter;
    MPI_Group sides[2];
    int is_rest = parent->rank > 0, first = 0;
    if (name) {
        MPI_Group_incl(group, 1, &first, sides), MPI_Group_excl(group, 1, &first, sides + 1);
        MPI_Intercomm_create_from_groups(sides[is_rest], 0, sides[!is_rest], 0, name, MPI_INFO_NULL,
                                         MPI_ERRORS_ARE_FATAL, &inter);
        MPI_Group_free(sides), MPI_Group_free(sides + 1);
    } else {
        MPI_Comm_split(parent->handle, is_rest, 0, &side);
        MPI_Intercomm_create(side, 0, parent->handle, !is_rest, 30000, &inter);
        MPI_Comm_free(&side);
    }
    MPI_Intercomm_merge(inter, !is_rest, made);
    MPI_Comm_free(&inter);
}

void make_comm(Lane *lane) {
    Comm *parent = pick_comm(lane);
    MPI_Comm made, from = parent->handle;
    MPI_Group group;
    char name[40];
    int way = SHARED(8), periodic = 1;
    if (lane->comm_count == MOST_COMMS || (way > 5 && lane_count > 1 && faults.fails_to_merge_with_threads)) return;
    if (way == 1 && lane_count > 1 && faults.hangs_in_idup_with_threads) return;
    say(lane, "make communicator %d from %d in way %d", lane->comms_made, parent->serial, way);
    if (parent->is_of_session) before_making_from_groups(lane);
    if (faults.makes_comms_one_at_a_time && lane_count > 1) MPI_Barrier(from);
    MPI_Comm_group(from, &group);
    sprintf(name, "lane %d", lane->number);
    if (way == 0) MPI_Comm_split(from, parent->rank / 2, -parent->rank, &made);
    else if (way == 1) duplicate_later(lane, parent, &made);
    else if (way == 2) MPI_Comm_create(from, group, &made);
    else if (way == 3) MPI_Comm_create_group(from, group, 30001, &made);
    else if (way == 4) MPI_Cart_create(from, 1, &parent->size, &periodic, 0, &made);
    else if (way == 5 && parent->is_of_session)
        MPI_Comm_create_from_group(group, name, MPI_INFO_NULL, MPI_ERRORS_ARE_FATAL, &made);
    else if (way > 5 && parent->size > 1) merge_sides(parent, group, way == 6 && parent->is_of_session ? name : NULL, &made);
    else MPI_Comm_dup(from, &made);
    MPI_Group_free(&group);
    add_comm(lane, made, parent->is_of_session);
}

static void remove_comm(Lane *lane, Comm *comm, int disconnects) {
    void *buffer;
    int size;
    if (disconnects || faults.needs_comm_for_messages) settle(lane, comm, 1);
    if (faults.needs_comm_for_collectives && comm->had_collective) settle(lane, comm, 0);
    if (faults.needs_comm_for_messages) MPI_Barrier(comm->handle);
    if (comm->has_buffer) MPI_Comm_detach_buffer(comm->handle, &buffer, &size);
    (disconnects ? MPI_Comm_disconnect : MPI_Comm_free)(&comm->handle);
    CHECK(comm->handle == MPI_COMM_NULL);
    *comm = lane->comms[--lane->comm_count];
}

void drop_comm(Lane *lane) {
    Comm *comm = pick_comm(lane);
    int disconnects = SHARED(2) && !(faults.waits_for_buffers_in_disconnect && comm->had_buffered_send);
    if (comm == lane->comms) return;
    say(lane, "%s communicator %d", disconnects ? "disconnect" : "free", comm->serial);
    remove_comm(lane, comm, disconnects);
}

static void close_session(Lane *lane) {
    void *buffer;
    int size;
    settle(lane, NULL, 1);
    for (int i = lane->comm_count - 1; i > 0; i--)
        if (lane->comms[i].is_of_session) remove_comm(lane, lane->comms + i, 0);
    if (lane->has_session_buffer) MPI_Session_detach_buffer(lane->session, &buffer, &size);
    lane->has_session_buffer = 0;
    MPI_Session_finalize(&lane->session);
}

void toggle_session(Lane *lane) {
    MPI_Group group;
    MPI_Comm made;
    MPI_Info hints;
    char name[40];
    say(lane, lane->session == MPI_SESSION_NULL ? "open a session" : "close the session");
    if (lane->session != MPI_SESSION_NULL) return close_session(lane);
    if (lane->comm_count == MOST_COMMS || (faults.blocks_all_while_making_from_groups && lane_count > 1)) return;
    sprintf(name, "lane %d", lane->number);
    before_making_from_groups(lane);
    MPI_Info_create(&hints);
    MPI_Session_init(hints, MPI_ERRORS_ARE_FATAL, &lane->session);
    MPI_Group_from_session_pset(lane->session, SHARED(4) ? "mpi://WORLD" : "mpi://SELF", &group);
    MPI_Comm_create_from_group(group, name, hints, MPI_ERRORS_ARE_FATAL, &made);
    MPI_Group_free(&group), MPI_Info_free(&hints);
    add_comm(lane, made, 1);
}

static MPI_Request *flush_request(Lane *lane, Comm *comm) {
    Operation *operation = add_operation(lane, comm, 0);
    operation->goes_alone = faults.loses_flushes_in_arrays;
    return &operation->request;
}

void use_buffers(Lane *lane) {
    Comm *comm = pick_comm(lane);
    int way = SHARED(6), has_session = lane->session != MPI_SESSION_NULL;
    void *buffer = SHARED(2) ? MPI_BUFFER_AUTOMATIC : allocate(lane, SPARE_BYTES);
    if (avoids_new_buffers) return;
    say(lane, "use the buffers of communicator %d in way %d", comm->serial, way);
    if (way == 0 && !comm->has_buffer++) MPI_Comm_attach_buffer(comm->handle, buffer, SPARE_BYTES);
    if (way == 1 && has_session && !lane->has_session_buffer++) MPI_Session_attach_buffer(lane->session, buffer, SPARE_BYTES);
    if (way == 2 && comm->has_buffer) MPI_Comm_flush_buffer(comm->handle);
    if (way == 3 && lane->has_session_buffer) MPI_Session_flush_buffer(lane->session);
    if (way == 4 && comm->has_buffer) MPI_Comm_iflush_buffer(comm->handle, flush_request(lane, comm));
    if (way == 5 && comm->is_of_session && lane->has_session_buffer) MPI_Session_iflush_buffer(lane->session, flush_request(lane, comm));
}

static _Thread_local Lane *current;

static void talk_to_self(void) {
    MPI_Request request;
    int out = 7, in[2] = {0};
    MPI_Bsend(&out, 1, MPI_INT, 0, 0, current->self);
    MPI_Isendrecv(&out, 1, MPI_INT, 0, 0, in, 1, MPI_INT, 0, 0, current->self, &request);
    MPI_Recv(in + 1, 1, MPI_INT, 0, 0, current->self, MPI_STATUS_IGNORE);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    CHECK(in[0] == 7 && in[1] == 7);
    current->callbacks++;
}

static void on_error(MPI_Comm *comm, int *code, ...) { talk_to_self(); }
static int on_delete(MPI_Comm comm, int keyval, void *value, void *state) { return talk_to_self(), MPI_SUCCESS; }

/* Both kinds of callback call MPI. */
void call_back(Lane *lane) {
    MPI_Errhandler handler;
    MPI_Request request;
    MPI_Comm copy;
    int expected = lane->callbacks + 2, out[2] = {0}, in[2];
    say(lane, "run callbacks");
    current = lane;
    if (lane->keyval == MPI_KEYVAL_INVALID) MPI_Comm_create_keyval(MPI_COMM_NULL_COPY_FN, on_delete, &lane->keyval, NULL);
    MPI_Comm_dup(lane->self, &copy);
    MPI_Comm_create_errhandler(on_error, &handler), MPI_Comm_set_errhandler(copy, handler), MPI_Errhandler_free(&handler);
    MPI_Isendrecv(out, 2, MPI_INT, 0, 0, in, 1, MPI_INT, MPI_PROC_NULL, 0, copy, &request);
    MPI_Recv(in, 2, MPI_INT, 0, 0, copy, MPI_STATUS_IGNORE);
    MPI_Comm_call_errhandler(copy, MPI_ERR_IO);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    MPI_Comm_set_attr(copy, lane->keyval, NULL), MPI_Comm_delete_attr(copy, lane->keyval);
    MPI_Comm_free(&copy);
    CHECK_EQUAL(lane->callbacks, expected);
}

void end_lane(Lane *lane) {
    settle(lane, NULL, 1);
    if (lane->session != MPI_SESSION_NULL) close_session(lane);
    while (lane->comm_count) remove_comm(lane, lane->comms + lane->comm_count - 1, 0);
    if (lane->keyval != MPI_KEYVAL_INVALID) MPI_Comm_free_keyval(&lane->keyval);
    MPI_Comm_free(&lane->self);
}
