/* fuzz FIRST COUNT [STEP...]    runs the programs with these seeds, or lists and runs only some steps of one
 * The hundreds of the first seed choose how MPI is started. */
#include "fuzz.h"
#include <pthread.h>
#include <stdarg.h>

enum { STEPS = 36, LANES = 3 };

int world_rank, lane_count, avoids_new_buffers;
Faults faults;
static int seed, chosen_count;
static char **chosen;

static void (*const kinds[])(Lane *) = {make_comm, drop_comm, toggle_session, call_back, send_ring, send_ring,
    exchange, partition, collective, collective, odd_request, use_buffers, complete, complete, restart};

int draw(uint64_t *state, int choices) {
    uint64_t bits = *state += 0x9e3779b97f4a7c15;
    for (int round = 0; round < 2; round++) bits = (bits ^ bits >> 31) * 0xd6e8feb86659fd93;
    return (bits >> 33) % choices;
}

void say(Lane *lane, const char *format, ...) {
    char line[200];
    va_list values;
    va_start(values, format), vsnprintf(line, sizeof line, format, values), va_end(values);
    if (chosen_count && world_rank == 0) printf("thread %d: %s\n", lane->number, line), fflush(stdout);
}

void *allocate(Lane *lane, size_t bytes) {
    CHECK(lane->memory_count < LENGTH(lane->memory));
    return lane->memory[lane->memory_count++] = malloc(bytes + 1);
}

static int is_chosen(int step) {
    for (int i = 0; i < chosen_count; i++)
        if (atoi(chosen[i]) == step) return 1;
    return !chosen_count;
}

static void *run_lane(void *argument) {
    Lane *lane = argument;
    for (int step = lane->number; step < STEPS; step += lane_count) {
        lane->shared = (uint64_t)seed << 32 | step << 16, lane->own = lane->shared + 1 + world_rank;
        if (is_chosen(step)) kinds[SHARED(LENGTH(kinds))](lane);
    }
    end_lane(lane);
    return NULL;
}

static void run_program(MPI_Comm world, MPI_Comm self, int has_threads) {
    static Lane lanes[LANES];
    static char spare[SPARE_BYTES];
    pthread_t threads[LANES];
    void *detached;
    int size;
    lane_count = has_threads ? 1 + seed % LANES : 1;
    MPI_Buffer_attach(avoids_new_buffers || seed % 2 ? spare : MPI_BUFFER_AUTOMATIC, sizeof spare);
    for (int i = 0; i < lane_count; i++) {
        MPI_Comm first;
        lanes[i] = (Lane){.number = i, .session = MPI_SESSION_NULL, .keyval = MPI_KEYVAL_INVALID};
        MPI_Comm_dup(world, &first), MPI_Comm_dup(self, &lanes[i].self);
        add_comm(lanes + i, first, 0);
    }
    for (int i = 1; i < lane_count; i++) pthread_create(threads + i, NULL, run_lane, lanes + i);
    run_lane(lanes);
    for (int i = 1; i < lane_count; i++) pthread_join(threads[i], NULL);
    MPI_Buffer_detach(&detached, &size);
    /* A freed request's buffer is in use until its message has been received. */
    MPI_Barrier(world);
    for (Lane *lane = lanes; lane < lanes + lane_count; lane++)
        while (lane->memory_count) free(lane->memory[--lane->memory_count]);
}

int main(int argc, char **argv) {
    int first = atoi(argv[1]), manner = first / 100, has_threads = manner % 2, provided;
    chosen = argv + 3, chosen_count = argc - 3, avoids_new_buffers = manner % 5 == 0;
    MPI_Init_thread(NULL, NULL, has_threads ? MPI_THREAD_MULTIPLE : MPI_THREAD_SINGLE, &provided);
    CHECK(!has_threads || provided == MPI_THREAD_MULTIPLE);
    MPI_Comm_rank(WORLD, &world_rank);
    faults = faults_of_backend();
    for (seed = first; seed < first + atoi(argv[2]); seed++) {
        if (world_rank == 0) printf("seed %d\n", seed), fflush(stdout);
        alarm(chosen_count ? 3 : 30);
        run_program(WORLD, MPI_COMM_SELF, has_threads);
    }
    report(WORLD);
    return MPI_Finalize();
}
