/* Random valid programs. A program has up to three lanes, each a thread with objects of its own. All ranks take a
 * lane's steps in the same order, and wait only for what an earlier step has started everywhere, so none can deadlock.
 * Each step has a seed of its own and is valid in any state, so a program stays valid when steps are left out. */
#ifndef FUZZ_H
#define FUZZ_H

#include "../check.h"
#include <sched.h>

enum { MOST_COMMS = 6, MOST_OPERATIONS = 160, MOST_RANKS = 4, SPARE_BYTES = 1 << 25 };

typedef struct {
    MPI_Comm handle;
    int rank, size, has_buffer, had_buffered_send, had_collective;
    /* Its place in the lane, the same on all ranks, and the lane's session if it comes from that. */
    int serial, is_of_session;
} Comm;

/* Whoever receives expects `first + step * i` in element `i * stride`. */
typedef struct {
    int *data, count, stride, first, step;
} Expected;

typedef struct {
    MPI_Request request;
    int comm_serial, is_of_session, is_active, is_persistent, is_cancelled, goes_alone, unready, partitions;
    int source, tag; /* MPI_UNDEFINED where the status says nothing. */
    Expected expected;
} Operation;

typedef struct {
    int number, comm_count, comms_made, operation_count, tags_used, keyval, has_session_buffer;
    /* All ranks draw the same numbers from `shared`, and different ones from `own`. */
    uint64_t shared, own;
    Comm comms[MOST_COMMS];
    MPI_Comm self;
    MPI_Session session;
    Operation operations[MOST_OPERATIONS];
    void *memory[4096];
    int memory_count, callbacks;
} Lane;

extern int world_rank, lane_count, avoids_new_buffers;

/* Faults of the backends' own functions, which show without anympi too. Programs steer round them. */
typedef struct {
    int mixes_up_replacements, leaves_exchanges_without_envelope, loses_partitions_in_arrays;
    int fails_to_test_collectives, ends_persistent_requests_by_inspection, waits_for_buffers_in_disconnect;
    int needs_comm_for_collectives, needs_comm_for_messages, loses_flushes_in_arrays, blocks_all_while_making_from_groups;
    int fails_to_merge_with_threads, hangs_in_idup_with_threads, makes_comms_one_at_a_time;
    int crashes_on_freed_synchronous_sends;
} Faults;
extern Faults faults;
Faults faults_of_backend(void);

int draw(uint64_t *state, int choices);
#define SHARED(choices) draw(&lane->shared, choices)
#define OWN(choices) draw(&lane->own, choices)
void say(Lane *lane, const char *format, ...);
/* It lives until the program ends. */
void *allocate(Lane *lane, size_t bytes);

Comm *pick_comm(Lane *lane);
void add_comm(Lane *lane, MPI_Comm handle, int is_of_session);
Operation *add_operation(Lane *lane, const Comm *comm, int is_persistent);
void start(Operation *operation);
/* Completes what is active on one communicator, or on all. With `frees`, also frees the persistent requests. */
void settle(Lane *lane, const Comm *only, int frees);
void end_lane(Lane *lane);

void make_comm(Lane *lane), drop_comm(Lane *lane), toggle_session(Lane *lane), call_back(Lane *lane);
void send_ring(Lane *lane), exchange(Lane *lane), partition(Lane *lane), collective(Lane *lane);
void odd_request(Lane *lane), use_buffers(Lane *lane), complete(Lane *lane), restart(Lane *lane);

#endif
