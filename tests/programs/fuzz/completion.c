/* The steps that complete requests. Each rank picks its own calls for that. */
#include "fuzz.h"

Operation *add_operation(Lane *lane, const Comm *comm, int is_persistent) {
    CHECK(lane->operation_count < MOST_OPERATIONS);
    Operation *operation = lane->operations + lane->operation_count++;
    *operation = (Operation){.comm_serial = comm->serial, .is_of_session = comm->is_of_session,
                             .is_active = !is_persistent, .is_persistent = is_persistent, .source = MPI_UNDEFINED, .tag = MPI_UNDEFINED};
    return operation;
}

void start(Operation *operation) {
    Expected *expected = &operation->expected;
    for (int i = 0; i < expected->count; i++) expected->data[i * expected->stride] = -1;
    MPI_Start(&operation->request);
    operation->is_active = 1, operation->unready = operation->partitions;
}

static void verify(Operation *operation, MPI_Status *status) {
    Expected it = operation->expected;
    int is_cancelled;
    CHECK(operation->is_active);
    for (int i = 0; i < it.count; i++) CHECK_EQUAL(it.data[i * it.stride], it.first + it.step * i);
    if (it.count && it.stride == 2) CHECK_EQUAL(it.data[1], -1);
    if (operation->source != MPI_UNDEFINED) CHECK(status->MPI_SOURCE == operation->source && status->MPI_TAG == operation->tag);
    if (operation->is_cancelled) MPI_Test_cancelled(status, &is_cancelled), CHECK(is_cancelled);
}

/* Gives how many have ended. The first four ways leave the requests as they are. */
static int one_call(int way, int count, MPI_Request *requests, int first_active, int *indices, MPI_Status *statuses) {
    int flag = 1, ended = 1;
    for (int i = 0; i < count; i++) indices[i] = i;
    if (way % 4 == 0) indices[0] = first_active;
    switch (way) {
    case 0: MPI_Request_get_status(requests[first_active], &flag, statuses); break;
    case 1: MPI_Request_get_status_any(count, requests, indices, &flag, statuses); break;
    case 2: MPI_Request_get_status_some(count, requests, &ended, indices, statuses); break;
    case 3: MPI_Request_get_status_all(count, requests, &flag, statuses), ended = count; break;
    case 4: MPI_Test(requests + first_active, &flag, statuses); break;
    case 5: MPI_Testany(count, requests, indices, &flag, statuses); break;
    case 6: MPI_Testsome(count, requests, &ended, indices, statuses); break;
    case 7: MPI_Testall(count, requests, &flag, statuses), ended = count; break;
    case 8: MPI_Wait(requests + first_active, statuses); break;
    case 9: MPI_Waitany(count, requests, indices, statuses); break;
    case 10: MPI_Waitsome(count, requests, &ended, indices, statuses); break;
    default: MPI_Waitall(count, requests, statuses), ended = count;
    }
    CHECK(ended != MPI_UNDEFINED && (!flag || !ended || indices[0] != MPI_UNDEFINED));
    return flag ? ended : 0;
}

/* The array has null and inactive requests too, but may not mix sessions. Says whether any was active. */
static int complete_some(Lane *lane, const Comm *only, int is_of_session) {
    MPI_Request requests[MOST_OPERATIONS];
    MPI_Status statuses[MOST_OPERATIONS];
    Operation *chosen[MOST_OPERATIONS];
    int indices[MOST_OPERATIONS], count = 0, first_active = -1, way = OWN(12), any_persistent = 0, ended;
    for (Operation *it = lane->operations; it < lane->operations + lane->operation_count; it++) {
        if ((only && it->comm_serial != only->serial) || it->is_of_session != is_of_session) continue;
        if (it->goes_alone && it->is_active) MPI_Wait(&it->request, statuses), verify(it, statuses), it->is_active = 0;
        if (it->goes_alone) continue;
        if (it->is_active && first_active < 0) first_active = count;
        chosen[count] = it, requests[count++] = it->request, any_persistent |= it->is_persistent;
    }
    if (first_active < 0) return 0;
    if (way < 4 && any_persistent && faults.ends_persistent_requests_by_inspection) way += 4;
    while (!(ended = one_call(way, count, requests, first_active, indices, statuses))) sched_yield();
    for (int i = 0; i < ended; i++) {
        Operation *it = chosen[indices[i]];
        if (way % 4 == 3 && !it->is_active) continue;
        verify(it, statuses + i);
        if (way < 4) continue;
        it->request = requests[indices[i]], it->is_active = 0;
        CHECK_EQUAL(it->request != MPI_REQUEST_NULL, it->is_persistent);
    }
    return 1;
}

static void make_all_ready(Lane *lane) {
    for (Operation *it = lane->operations; it < lane->operations + lane->operation_count; it++) {
        if (it->unready && OWN(2)) MPI_Pready_range(0, it->unready - 1, it->request), it->unready = 0;
        while (it->unready) it->unready--, MPI_Pready_list(1, &it->unready, it->request);
    }
}

void settle(Lane *lane, const Comm *only, int frees) {
    make_all_ready(lane);
    while (complete_some(lane, only, 0) | complete_some(lane, only, 1)) continue;
    for (Operation *it = lane->operations; frees && it < lane->operations + lane->operation_count; it++)
        if ((!only || it->comm_serial == only->serial) && it->request != MPI_REQUEST_NULL) MPI_Request_free(&it->request);
}

void complete(Lane *lane) {
    say(lane, "complete some requests");
    make_all_ready(lane);
    for (int calls = OWN(4); calls > 0; calls--) complete_some(lane, NULL, OWN(2));
}

/* Each rank starts the persistent requests in an order of its own. */
void restart(Lane *lane) {
    int count = lane->operation_count, first = OWN(MOST_OPERATIONS), step = OWN(2) ? 1 : count - 1;
    say(lane, "start all persistent requests again");
    settle(lane, NULL, 0);
    for (int i = 0; i < count; i++) {
        Operation *it = lane->operations + (first + i * step) % count;
        if (it->request != MPI_REQUEST_NULL) start(it);
    }
}
