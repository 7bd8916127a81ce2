/* Message buffers that the program reaches only by copying, as it would reach a GPU's. They are on the
 * heap, or with TEST_MEMORY=cuda on the first NVIDIA card. */
#ifndef MEMORY_H
#define MEMORY_H

/* Element i holds first + i. */
int *new_buffer(int length, int first);
void fill_buffer(int *buffer, int length, int first);
/* Ends the process unless element i * stride holds first + i * step. */
void check_buffer(const int *buffer, int length, int stride, int first, int step);
void free_buffer(int *buffer);

#endif
