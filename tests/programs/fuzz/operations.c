/* The steps that start communication. Datatypes and operations are freed as early as MPI allows. */
#include "fuzz.h"

typedef struct {
    Expected content;
    /* The arguments for MPI. */
    void *start;
    int count;
    MPI_Datatype type;
} Message;

static int pick_count(Lane *lane) { return (int[]){0, 1, 12, 600, 60000}[SHARED(5)]; }

static int *numbers(Lane *lane, int count, int first) {
    int *data = allocate(lane, count * sizeof *data);
    for (int i = 0; i < count; i++) data[i] = first < 0 ? -1 : first + i;
    return data;
}

/* Plain, or with gaps, or at absolute addresses. */
static Message message(Lane *lane, int count, int first, int is_filled) {
    int shape = count ? OWN(3) : 0, stride = 1 + (shape == 1), *data = numbers(lane, count * stride, -1);
    Message made = {{data, count, stride, first, 1}, shape == 2 ? MPI_BOTTOM : data, shape ? 1 : count, MPI_INT};
    MPI_Aint place;
    for (int i = 0; is_filled && i < count; i++) data[i * stride] = first + i;
    MPI_Get_address(data, &place);
    if (shape == 1) MPI_Type_vector(count, 1, 2, MPI_INT, &made.type);
    if (shape == 2) MPI_Type_create_hindexed(1, &count, &place, MPI_INT, &made.type);
    if (shape) MPI_Type_commit(&made.type);
    return made;
}

static void drop_type(Message *message) {
    if (message->type != MPI_INT) MPI_Type_free(&message->type);
}

typedef struct {
    Comm *comm;
    int count, tag, next, previous;
    Message out, in;
} Ring;

static Ring ring(Lane *lane, const char *name) {
    Comm *comm = pick_comm(lane);
    int shift = SHARED(12) % comm->size, count = pick_count(lane), tag = lane->tags_used++;
    int next = (comm->rank + shift) % comm->size, previous = (comm->rank + comm->size - shift) % comm->size;
    int mark = 1000 * tag + 100 * lane->number;
    say(lane, "%s of %d numbers on communicator %d", name, count, comm->serial);
    return (Ring){comm, count, tag, next, previous, message(lane, count, mark + comm->rank, 1),
                  message(lane, count, mark + previous, 0)};
}

static Operation *receiver(Lane *lane, Ring *ring, int is_persistent) {
    Operation *operation = add_operation(lane, ring->comm, is_persistent);
    operation->expected = ring->in.content, operation->source = ring->previous, operation->tag = ring->tag;
    return operation;
}

static void receive(Lane *lane, Ring *ring, int is_persistent) {
    Operation *operation = receiver(lane, ring, is_persistent);
    (is_persistent ? MPI_Recv_init_c : MPI_Irecv_c)(ring->in.start, ring->in.count, ring->in.type,
        OWN(2) ? ring->previous : MPI_ANY_SOURCE, ring->tag, ring->comm->handle, &operation->request);
    drop_type(&ring->in);
    if (is_persistent) start(operation);
}

void send_ring(Lane *lane) {
    enum { STANDARD, SYNCHRONOUS, BUFFERED };
    static __typeof__(MPI_Isend) *const sends[][3] = {{MPI_Isend, MPI_Issend, MPI_Ibsend},
                                                      {MPI_Send_init, MPI_Ssend_init, MPI_Bsend_init}};
    int is_persistent = SHARED(2), may_buffer = SHARED(2);
    Ring it = ring(lane, is_persistent ? "a persistent message" : "a message");
    receive(lane, &it, is_persistent);
    Operation *send = add_operation(lane, it.comm, is_persistent);
    it.comm->had_buffered_send |= may_buffer;
    int mode = may_buffer && OWN(3) ? BUFFERED : OWN(2) ? SYNCHRONOUS : STANDARD;
    int may_free = mode != SYNCHRONOUS || !faults.crashes_on_freed_synchronous_sends;
    sends[is_persistent][mode](it.out.start, it.out.count, it.out.type, it.next, it.tag, it.comm->handle, &send->request);
    drop_type(&it.out);
    if (is_persistent) start(send);
    else if (!OWN(4) && may_free) MPI_Request_free(&send->request), send->is_active = 0;
}

void exchange(Lane *lane) {
    int way = SHARED(4), replaces = way % 2 && !faults.mixes_up_replacements, is_freed = way / 2;
    Ring it = ring(lane, (char *[]){"an exchange", "a replacement", "a freed exchange", "a freed replacement"}[way]);
    int source = is_freed ? MPI_PROC_NULL : it.previous;
    if (is_freed) receive(lane, &it, 0);
    Operation *both = receiver(lane, &it, 0);
    if (replaces) {
        both->expected.data = it.out.content.data, both->expected.stride = it.out.content.stride;
        MPI_Isendrecv_replace(it.out.start, it.out.count, it.out.type, it.next, it.tag, source, it.tag, it.comm->handle,
                              &both->request);
    } else {
        MPI_Isendrecv(it.out.start, it.out.count, it.out.type, it.next, it.tag, it.in.start, is_freed ? 0 : it.in.count,
                      is_freed ? MPI_INT : it.in.type, source, it.tag, it.comm->handle, &both->request);
    }
    drop_type(&it.out);
    if (is_freed) MPI_Request_free(&both->request), both->is_active = 0;
    else drop_type(&it.in);
    if (faults.leaves_exchanges_without_envelope) both->source = both->tag = MPI_UNDEFINED;
}

/* All have the same tag, so that only the communicator and the order tell them apart. */
void partition(Lane *lane) {
    Ring it = ring(lane, "a partitioned message");
    int sent = it.count > 1 ? 1 + OWN(4) : 1, received = it.count > 1 ? 1 + OWN(4) : 1;
    drop_type(&it.in), drop_type(&it.out);
    it.in.content.stride = 1, it.tag = 31000;
    Operation *in = receiver(lane, &it, 1), *out = add_operation(lane, it.comm, 1);
    MPI_Precv_init(in->expected.data, received, it.count / received, MPI_INT, it.previous, it.tag, it.comm->handle,
                   MPI_INFO_NULL, &in->request);
    MPI_Psend_init(numbers(lane, it.count, it.out.content.first), sent, it.count / sent, MPI_INT, it.next, it.tag,
                   it.comm->handle, MPI_INFO_NULL, &out->request);
    out->partitions = sent;
    if (faults.loses_partitions_in_arrays) in->source = MPI_UNDEFINED, in->goes_alone = out->goes_alone = 1;
    start(in), start(out);
    if (OWN(2)) MPI_Pready(--out->unready, out->request);
    MPI_Parrived(in->request, received - 1, &(int){0});
}

static void add(void *in, void *inout, int *length, MPI_Datatype *type) {
    for (int i = 0; i < *length; i++) ((int *)inout)[i] += ((int *)in)[i];
}

void collective(Lane *lane) {
    Comm *comm = pick_comm(lane);
    int way = SHARED(5), is_persistent = SHARED(2), n = pick_count(lane) / 4 + 1, size = comm->size;
    int root = SHARED(12) % size, mark = SHARED(9999), *in = numbers(lane, n * size, -1);
    MPI_Count *counts = allocate(lane, sizeof(MPI_Count[MOST_RANKS]));
    MPI_Aint *places = allocate(lane, sizeof(MPI_Aint[MOST_RANKS]));
    MPI_Datatype *types = allocate(lane, sizeof(MPI_Datatype[MOST_RANKS])), type;
    MPI_Op op;
    Operation *it = add_operation(lane, comm, is_persistent);
    say(lane, "%scollective %d of %d numbers on communicator %d", is_persistent ? "persistent " : "", way, n, comm->serial);
    MPI_Type_contiguous(n, MPI_INT, &type), MPI_Type_commit(&type);
    MPI_Op_create(add, SHARED(2), &op);
    for (int i = 0; i < size; i++) counts[i] = 1, places[i] = way == 3 ? i * n * sizeof(int) : i, types[i] = type;
    int *out = numbers(lane, n * size, mark + (way == 1 || way == 3 ? n * comm->rank : 0));
    it->expected = (Expected){in, n, 1, mark, 1};
#define EITHER(later, persistent, ...) \
    (is_persistent ? persistent(__VA_ARGS__, comm->handle, MPI_INFO_NULL, &it->request) : later(__VA_ARGS__, comm->handle, &it->request))
    if (way == 0) {
        EITHER(MPI_Iallreduce_c, MPI_Allreduce_init_c, out, in, n, MPI_INT, op);
        it->expected.first *= size, it->expected.step = size;
    } else if (way == 1) {
        EITHER(MPI_Iallgatherv_c, MPI_Allgatherv_init_c, out, n, MPI_INT, in, counts, places, type);
        it->expected.count *= size;
    } else if (way == 2) {
        EITHER(MPI_Ibcast, MPI_Bcast_init, comm->rank == root ? out : in, 1, type, root);
        if (comm->rank == root) it->expected.count = 0;
    } else if (way == 3) {
        EITHER(MPI_Ialltoallw_c, MPI_Alltoallw_init_c, out, counts, places, types, in, counts, places, types);
        it->expected.first += n * comm->rank, it->expected.count *= size;
    } else {
        EITHER(MPI_Iscatter, MPI_Scatter_init, out, 1, type, in, n, MPI_INT, root);
        it->expected.first += n * comm->rank;
    }
    it->goes_alone = is_persistent && faults.fails_to_test_collectives;
    comm->had_collective |= !is_persistent;
    MPI_Type_free(&type), MPI_Op_free(&op);
    if (is_persistent) start(it);
}

static int query(void *state, MPI_Status *status) {
    return MPI_Status_set_cancelled(status, 0), MPI_Status_set_elements(status, MPI_BYTE, 0);
}
static int release(void *state) { return MPI_SUCCESS; }
static int cancel(void *state, int is_complete) { return MPI_SUCCESS; }

void odd_request(Lane *lane) {
    Comm *comm = pick_comm(lane);
    int way = SHARED(3), *place = numbers(lane, 2, 0);
    Operation *it = add_operation(lane, way == 0 ? lane->comms : comm, 0);
    say(lane, (char *[]){"a generalized request", "a cancelled receive", "an exchange with nobody"}[way]);
    if (way == 0) MPI_Grequest_start(query, release, cancel, NULL, &it->request), MPI_Grequest_complete(it->request);
    if (way == 1) MPI_Irecv(place, 1, MPI_INT, 0, 32000, comm->handle, &it->request), MPI_Cancel(&it->request);
    if (way == 2) MPI_Isendrecv(place, 1, MPI_INT, MPI_PROC_NULL, 0, place + 1, 1, MPI_INT, MPI_PROC_NULL, 0, comm->handle, &it->request);
    it->is_cancelled = way == 1;
}
