// lump.hed as a serial C loop, on the same mesh.
#include <math.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

enum { COLUMNS = 1000, ROWS = 500, MOST_RUNS = 1001 };
enum { VERTICES = (COLUMNS + 1) * (ROWS + 1), CELLS = 2 * COLUMNS * ROWS };

__attribute__((noinline)) static void lump(const double (*restrict coords)[2],
                                           const int32_t (*restrict cells)[3], double *restrict mass,
                                           double *restrict area, double *restrict total) {
  double sum = *total;
  for (long e = 0; e < CELLS; e++) {
    const double *p = coords[cells[e][0]], *q = coords[cells[e][1]], *r = coords[cells[e][2]];
    double a = fabs((q[0] - p[0]) * (r[1] - p[1]) - (q[1] - p[1]) * (r[0] - p[0])) / 2;
    for (int k = 0; k < 3; k++) mass[cells[e][k]] += a / 3;
    area[e] = a;
    sum += a;
  }
  *total = sum;
}

// Heddle's random(seed, k), which is SplitMix64.
static double uniform(uint64_t seed, uint64_t k) {
  uint64_t z = seed + (k + 1) * 0x9e3779b97f4a7c15;
  z = (z ^ (z >> 30)) * 0xbf58476d1ce4e5b9;
  z = (z ^ (z >> 27)) * 0x94d049bb133111eb;
  return (double)((z ^ (z >> 31)) >> 11) * 0x1p-53;
}

static int32_t *numbering(long n, int seed, int shuffled) {
  int32_t *numbers = malloc(n * sizeof *numbers);
  for (long i = 0; i < n; i++) numbers[i] = i;
  for (long i = n - 1; shuffled && i > 0; i--) {
    long j = (long)(uniform(seed, i) * (i + 1));
    int32_t other = numbers[j];
    numbers[j] = numbers[i];
    numbers[i] = other;
  }
  return numbers;
}

static double now(void) {
  struct timespec time;
  clock_gettime(CLOCK_MONOTONIC, &time);
  return time.tv_sec + time.tv_nsec * 1e-9;
}

static int ascending(const void *a, const void *b) {
  double x = *(const double *)a, y = *(const double *)b;
  return (x > y) - (x < y);
}

static double median(double *times, int count) {
  qsort(times, count, sizeof *times, ascending);
  return times[count / 2];
}

int main(int argc, char **argv) {
  int shuffled = argc > 1 && strcmp(argv[1], "shuffled") == 0;
  int32_t *vertex = numbering(VERTICES, 3, shuffled), *cell = numbering(CELLS, 4, shuffled);
  double(*coords)[2] = malloc(VERTICES * sizeof *coords);
  int32_t(*cells)[3] = malloc(CELLS * sizeof *cells);
  for (long v = 0; v < VERTICES; v++) {
    coords[vertex[v]][0] = v % (COLUMNS + 1) + 0.3 * uniform(1, v);
    coords[vertex[v]][1] = v / (COLUMNS + 1) + 0.3 * uniform(2, v);
  }
  for (long e = 0; e < CELLS; e++) {
    long low = e / 2 / COLUMNS * (COLUMNS + 1) + e / 2 % COLUMNS, high = low + COLUMNS + 1;
    long corners[2][3] = {{low, low + 1, high + 1}, {low, high + 1, high}};
    for (int k = 0; k < 3; k++) cells[cell[e]][k] = vertex[corners[e % 2][k]];
  }

  double *mass = calloc(VERTICES, sizeof *mass), *area = calloc(CELLS, sizeof *area);
  double total = 0, times[MOST_RUNS];
  int runs = shuffled ? 201 : MOST_RUNS, half = runs / 2;
  for (int run = 0; run < runs; run++) {
    double start = now();
    lump(coords, cells, mass, area, &total);
    times[run] = now() - start;
  }

  // Nothing else reads the areas, and the compiler must not drop them.
  __asm__ volatile("" : : "r"(area) : "memory");
  uint64_t hash = 0;
  for (long i = 0; i < VERTICES; i++) {
    uint64_t bits;
    memcpy(&bits, &mass[i], sizeof bits);
    hash += bits * (2 * i + 1);
  }
  printf("%g %g %g %llu %.17g\n", times[0], median(times + 3, 9),
         median(times + half, half + 1), (unsigned long long)hash, total);
}
