/* A program to record. Its first argument chooses what it launches, and the rest vary that. Each
 * kernel gives the output that tests/cases has for its PTX. */
#include "stand-in.h"

#include <elf.h>
#include <pthread.h>
#include <signal.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static char **words;

static bool has(const char *word) {
  for (char **at = words; *at; at++)
    if (!strcmp(*at, word))
      return true;
  return false;
}

static void *load(void *to, const char *name) {
  char path[4096];
  (void)snprintf(path, sizeof path, TS_SOURCE_DIR "/tests/%s", name);
  FILE *file = fopen(path, "rb");
  if (!file || !fread(to, 1, 1 << 20, file) || fclose(file))
    abort();
  return to;
}

static float *output;

static int run_transpose(void **parameters) {
  (void)parameters;
  if (has("dies"))
    (void)raise(SIGKILL);
  load(output, "cases/kernels/cuda-transpose/expected.bin");
  output[5] += (float)has("wrong");
  return has("fails") ? 700 : 0;
}

static int run_nothing(void **parameters) {
  (void)parameters;
  return 0;
}

/* Both tensors are in one allocation, as PyTorch would have them, and each spans mappings. */
static void transpose(void) {
  static char ptx[1 << 20];
  char *pool = allocate(has("large") ? 4 << 20 : 16384, 16);
  void *pointers[] = {load(pool + 512, "cases/kernels/cuda-transpose/X.bin"),
                      output = (float *)(pool + 512 + 4096)};
  Function fill = {"_ZN2at4fillIfEEvPT_", {8}, run_nothing};
  Function kernel = {"transpose", {8, 8}, run_transpose};
  if (has("jit"))
    kernel.module = load_module(load(ptx, "cases/kernels/cuda-transpose/kernel.ptx"));
  void *extra[] = {(void *)2, &(size_t){16}, (void *)1, pointers, NULL};
  void *parameters[] = {&pointers[0], &pointers[1]};
  launch((Launch){&fill, {1, 1, 1}, {32, 1, 1}, 0, NULL, parameters}, 0);
  launch((Launch){&kernel,
                  {1, 1, 1},
                  {32, 8, 1},
                  0,
                  has("graph") ? CAPTURING_STREAM : NULL,
                  has("extra") ? NULL : parameters,
                  has("extra") ? extra : NULL},
         0);
}

static int run_matmul(void **parameters) {
  (void)parameters;
  load(output, "cases/kernels/tma-sm90/expected.bin");
  return 0;
}

/* As Triton launches it. Its cubin is just a header. */
static void matmul(void) {
  enum { F16 = 6, F32 = 7 };
  Elf64_Ehdr cubin = {ELFMAG, .e_flags = 2, .e_shoff = sizeof cubin};
  Function kernel = {"matmul_tma",
                     {128, 4, 4, 8, 8, 128, 4, 4, 8, 8, 128, 4, 4, 8, 8, 4, 8, 8},
                     run_matmul,
                     has("file") ? load_file("inductor/2/matmul_tma.cubin") : load_module(&cubin)};
  char *pool = allocate(1 << 20, 1), *a = load(pool, "cases/kernels/tma-sm90/A.bin");
  char *b = load(pool + 65536, "cases/kernels/tma-sm90/B.bin");
  output = (float *)(pool + 262144);
  uint64_t pitch = 512, maps[3][16], n[] = {0, 1, 128, 256};
  if (has("fused")) { /* A and B side by side, as the halves of one matrix */
    char *both = allocate(131072, 1);
    for (size_t row = 0; row < 256; row++)
      memcpy(both + row * 512, (row % 2 ? b : a) + row / 2 * 512, 512);
    a = both, b = both + 512, pitch = 1024;
  }
  encode_map(maps[0], F16, a, (uint64_t[]){256, 128}, pitch, (uint32_t[]){64, 128});
  encode_map(maps[1], F16, a, (uint64_t[]){256, 128}, pitch, (uint32_t[]){64, 128});
  encode_map(maps[2], F32, output, (uint64_t[]){128, 128}, 512, (uint32_t[]){32, 128});
  replace_address(maps[1], b);
  maps[0][1] &= ~(UINT64_C(1) << 21);
  if (has("im2col"))
    encode_im2col(maps[1]);
  maps[2][5] ^= has("changed");
  void *parameters[] = {maps[0], n + 2,   n + 3, n + 3, n + 1, maps[1], n + 2, n + 3, n + 3,
                        n + 1,   maps[2], n + 2, n + 2, n + 2, n + 1,   n + 3, n,     n};
  launch((Launch){&kernel, {1, 1, 1}, {128, 1, 1}, 98328, NULL, parameters}, 1);
}

typedef struct {
  int32_t step, padding;
  int32_t **rows, *begin, *end;
} Sum;

static int32_t *bias;

static int run_sum(void **parameters) {
  const Sum *sum = parameters[0];
  for (int i = 0; i < sum->end - sum->begin; i++)
    sum->begin[i] +=
        sum->rows[0][i] + sum->rows[1][i] * sum->step + *bias + (int32_t) * (float *)parameters[1];
  return 0;
}

static void *launch_sums(void *sum) {
  Function kernel = {"sum", {sizeof(Sum), 4}, run_sum};
  for (int i = 0; i < 50; i++)
    launch((Launch){&kernel, {2, 1, 1}, {32, 1, 1}, 0, NULL, (void *[]){sum, &(float){2.5F}}}, 2);
  return NULL;
}

/* Each thread has its own output. */
static void sum(void) {
  int32_t **rows = allocate(16, 1), *values = allocate(1024, 1);
  for (int i = 0; i < 256; i++)
    values[i] = i * i;
  rows[0] = values + 100, rows[1] = values + 1;
  bias = add_variable("bias", 8);
  *bias = 7;
  if (has("escapes"))
    *(void **)bias = values;
  *(void **)add_variable("unused", 8) = values;
  Sum sums[3];
  pthread_t threads[3];
  for (int i = 0; i < 3; i++) {
    int32_t *out = allocate(200, 1);
    sums[i] = (Sum){-3, 0, rows, out, out + 50};
  }
  for (int i = 0; i < 3; i++)
    pthread_create(&threads[i], NULL, launch_sums, &sums[i]);
  for (int i = 0; i < 3; i++)
    pthread_join(threads[i], NULL);
}

static int run_grouped(void **parameters) {
  ***(int32_t ***)parameters[2] = 7;
  return 0;
}

static void grouped(void) {
  enum { U8 = 0 };
  int32_t **rows = allocate(4096, 1);
  rows[0] = allocate(16, 1);
  uint64_t maps[2][16];
  encode_map(maps[0], U8, NULL, (uint64_t[]){1, 1}, 0, (uint32_t[]){128, 8});
  encode_map(maps[1], U8, rows, (uint64_t[]){has("batched") ? 128 : 1, 1}, 0, (uint32_t[]){128, 8});
  Function kernel = {"grouped", {128, 128, 8}, run_grouped};
  launch((Launch){&kernel, {1, 1, 1}, {1, 1, 1}, 0, NULL, (void *[]){maps[0], maps[1], &rows}}, 0);
}

int main(int argc, char **argv) {
  words = argv + (argc > 0);
  start();
  (has("matmul") ? matmul : has("sum") ? sum : has("grouped") ? grouped : transpose)();
  puts("the program's own output");
  return has("exits") ? 3 : 0;
}
