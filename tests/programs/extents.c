/* extents TREES    prints the bounds, the decoding and a hash of the data of seeded random datatypes */
#include "check.h"

enum { REACH = 1 << 20, COPIES = 3 };

static uint64_t state;

static int between(int low, int high) {
    state = state * 6364136223846793005u + 1442695040888963407u;
    return low + (int)((state >> 33) % (high - low + 1));
}

static int is_derived(MPI_Datatype type) {
    int i, a, d, combiner;
    MPI_Type_get_envelope(type, &i, &a, &d, &combiner);
    return combiner != MPI_COMBINER_NAMED;
}

static MPI_Datatype grow(int depth) {
    const MPI_Datatype leaves[] = {MPI_CHAR, MPI_SHORT, MPI_INT, MPI_DOUBLE, MPI_C_FLOAT_COMPLEX, MPI_SHORT_INT};
    if (depth == 0) return leaves[between(0, LENGTH(leaves) - 1)];
    int kind = between(0, 11), count = between(1, 3), lengths[3], places[3], sizes[2], starts[2] = {1, 0};
    int stride = between(2, 5) * (between(0, 3) ? 1 : -1), made = kind < 3 ? count : 1;
    MPI_Aint bytes[3];
    MPI_Datatype members[3], type;
    for (int i = 0; i < made; i++) members[i] = grow(between(0, depth - 1));
    for (int i = 0; i < 3; i++) lengths[i] = between(1, 2), places[i] = between(-4, 8), bytes[i] = between(-20, 40);
    for (int i = 0; i < 2; i++) sizes[i] = between(3, 4);
    switch (kind) {
    case 3: MPI_Type_contiguous(count, *members, &type); break;
    case 4: MPI_Type_vector(count, *lengths, stride, *members, &type); break;
    case 5: MPI_Type_create_hvector(count, *lengths, 9 * stride, *members, &type); break;
    case 6: MPI_Type_indexed(count, lengths, places, *members, &type); break;
    case 7: MPI_Type_create_hindexed(count, lengths, bytes, *members, &type); break;
    case 8: MPI_Type_create_hindexed_block(count, *lengths, bytes, *members, &type); break;
    case 9: MPI_Type_create_resized(*members, *places, between(1, 40), &type); break;
    case 10: MPI_Type_create_subarray(2, sizes, lengths, starts, MPI_ORDER_C, *members, &type); break;
    case 11: MPI_Type_dup(*members, &type); break;
    default: MPI_Type_create_struct(count, lengths, bytes, members, &type);
    }
    for (int i = 0; i < made; i++)
        if (is_derived(members[i])) MPI_Type_free(members + i);
    return type;
}

static void decode(MPI_Datatype type) {
    int i, a, d, combiner, integers[16], length;
    MPI_Aint addresses[3], lower, extent;
    MPI_Datatype members[3];
    char name[MPI_MAX_OBJECT_NAME];
    MPI_Type_get_envelope(type, &i, &a, &d, &combiner);
    if (combiner == MPI_COMBINER_NAMED) {
        MPI_Type_get_name(type, name, &length);
        printf("%s", type == MPI_C_FLOAT_COMPLEX ? "complex" : name + strlen("MPI_"));
        return;
    }
    MPI_Type_get_contents(type, i, a, d, integers, addresses, members);
    MPI_Type_get_extent(type, &lower, &extent);
    printf("(%d:", combiner);
    for (int k = 0; k < i; k++) printf(" %d", integers[k]);
    for (int k = 0; k < a; k++) printf(" @%ld", (long)addresses[k]);
    for (int k = 0; k < d; k++) {
        printf(" "), decode(members[k]);
        if (is_derived(members[k])) MPI_Type_free(members + k);
    }
    printf(")[%ld+%ld]", (long)lower, (long)extent);
}

int main(int argc, char **argv) {
    static unsigned char memory[2 * REACH], arrived[REACH];
    int rank, size;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(WORLD, &rank);
    for (int i = 0; i < 2 * REACH; i++) memory[i] = between(0, 255);
    for (int tree = 0; tree < atoi(argv[1]); tree++) {
        state = tree;
        MPI_Datatype type = grow(1 + tree % 3);
        MPI_Type_commit(&type);
        MPI_Type_size(type, &size);
        if (rank == 1) MPI_Send(memory + REACH, COPIES, type, 0, 0, WORLD);
        if (rank == 0) {
            uint32_t hash = 0;
            MPI_Recv(arrived, COPIES * size, MPI_PACKED, 1, 0, WORLD, MPI_STATUS_IGNORE);
            for (int i = 0; i < COPIES * size; i++) hash = 31 * hash + arrived[i];
            printf("%d: ", tree), decode(type), printf(" size %d data %08x\n", size, hash);
        }
        MPI_Type_free(&type);
    }
    report(WORLD);
    return MPI_Finalize();
}
