/* Each rank writes a row of one dataset collectively, and then reads the other's. */
#include "check.h"
#include <hdf5.h>

enum { COLUMNS = 1000 };

static void transfer(hid_t dataset, int row, int *data, int writes) {
    hid_t place = H5Dget_space(dataset), memory = H5Screate_simple(1, (hsize_t[]){COLUMNS}, NULL);
    hid_t how = H5Pcreate(H5P_DATASET_XFER);
    H5Pset_dxpl_mpio(how, H5FD_MPIO_COLLECTIVE);
    H5Sselect_hyperslab(place, H5S_SELECT_SET, (hsize_t[]){row, 0}, NULL, (hsize_t[]){1, COLUMNS}, NULL);
    if (writes) CHECK(H5Dwrite(dataset, H5T_NATIVE_INT, memory, place, how, data) >= 0);
    else CHECK(H5Dread(dataset, H5T_NATIVE_INT, memory, place, how, data) >= 0);
    H5Pclose(how), H5Sclose(memory), H5Sclose(place), H5Dclose(dataset);
}

int main(void) {
    int rank, data[COLUMNS];
    MPI_Init(NULL, NULL);
    MPI_Comm_rank(WORLD, &rank);
    for (int i = 0; i < COLUMNS; i++) data[i] = rank * COLUMNS + i;
    hid_t access = H5Pcreate(H5P_FILE_ACCESS), shape = H5Screate_simple(2, (hsize_t[]){2, COLUMNS}, NULL);
    H5Pset_fapl_mpio(access, WORLD, MPI_INFO_NULL);
    hid_t file = H5Fcreate("rows.h5", H5F_ACC_TRUNC, H5P_DEFAULT, access);
    transfer(H5Dcreate(file, "rows", H5T_NATIVE_INT, shape, H5P_DEFAULT, H5P_DEFAULT, H5P_DEFAULT), rank, data, 1);
    H5Fclose(file);
    file = H5Fopen("rows.h5", H5F_ACC_RDONLY, access);
    transfer(H5Dopen(file, "rows", H5P_DEFAULT), 1 - rank, data, 0);
    for (int i = 0; i < COLUMNS; i++) CHECK_EQUAL(data[i], (1 - rank) * COLUMNS + i);
    H5Fclose(file), H5Pclose(access), H5Sclose(shape);
    report(WORLD);
    return MPI_Finalize();
}
