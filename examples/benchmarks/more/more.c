// The kernels of more.hed in C with OpenMP.
#include <math.h>
#include <omp.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

#define PARALLEL _Pragma("omp parallel for schedule(guided)")

static void blur(int n, float a[restrict n][n], float weights[restrict 5][5], float out[restrict n][n]) {
    PARALLEL for (int r = 2; r < n - 2; r++)
        _Pragma("omp simd") for (int c = 2; c < n - 2; c++) {
            float s = 0;
            for (int i = 0; i < 5; i++)
                for (int j = 0; j < 5; j++) s += weights[i][j] * a[r + i - 2][c + j - 2];
            out[r][c] = s;
        }
}

static void life(int n, uint8_t a[restrict n][n], uint8_t b[restrict n][n]) {
    PARALLEL for (int r = 1; r < n - 1; r++) {
        uint8_t *up = a[r - 1], *own = a[r], *down = a[r + 1], *out = b[r];
        int last = n - 1;
        _Pragma("omp simd") for (int c = 1; c < last; c++) {
            uint8_t near = up[c - 1] + up[c] + up[c + 1] + down[c - 1] + down[c] + down[c + 1] + own[c - 1] + own[c + 1];
            out[c] = (near == 3) | ((near == 2) & (own[c] == 1));
        }
    }
}

static void laplace(int n, double a[restrict n][n][n], double b[restrict n][n][n]) {
    PARALLEL for (int z = 1; z < n - 1; z++)
        for (int y = 1; y < n - 1; y++)
            _Pragma("omp simd") for (int x = 1; x < n - 1; x++) {
                double sides = a[z - 1][y][x] + a[z + 1][y][x] + a[z][y - 1][x] + a[z][y + 1][x];
                b[z][y][x] = sides + a[z][y][x - 1] + a[z][y][x + 1] - 6 * a[z][y][x];
            }
}

static void transpose(int n, float a[restrict n][n], float b[restrict n][n]) {
    PARALLEL for (int r = 0; r < n; r++)
        for (int c = 0; c < n; c++) b[r][c] = a[c][r];
}

static void gemv(int n, float a[restrict n][n], float *restrict x, float *restrict y) {
    PARALLEL for (int r = 0; r < n; r++) {
        float s = 0;
        for (int k = 0; k < n; k++) s += a[r][k] * x[k];
        y[r] = s;
    }
}

static void nearest(int n, int m, float points[restrict n][4], float centres[restrict m][4], int32_t *which) {
    PARALLEL for (int i = 0; i < n; i++) {
        float best = 1e30f;
        int32_t place = 0;
        for (int k = 0; k < m; k++) {
            float d = 0;
            for (int axis = 0; axis < 4; axis++) {
                float gap = points[i][axis] - centres[k][axis];
                d += gap * gap;
            }
            if (d < best) best = d, place = k;
        }
        which[i] = place;
    }
}

static void collatz(int n, int32_t *steps) {
    PARALLEL for (int i = 0; i < n; i++) {
        int32_t k = 0;
        for (int64_t x = i + 1; x != 1; k++) x = x % 2 == 0 ? x / 2 : 3 * x + 1;
        steps[i] = k;
    }
}

static void search(int n, int m, float *sorted, float *keys, int32_t *places) {
    PARALLEL for (int i = 0; i < m; i++) {
        int low = 0, high = n;
        while (low < high) {
            int middle = (low + high) / 2;
            if (sorted[middle] < keys[i]) low = middle + 1; else high = middle;
        }
        places[i] = low;
    }
}

static double noise(int64_t i, int salt) {
    uint32_t h = (uint32_t)(i + salt * 7919) * 2654435761u;
    h = (h ^ (h >> 15)) * 2246822519u;
    return (h >> 8) / 16777216.0;
}

static int ascending(const void *a, const void *b) {
    return (*(double *)a > *(double *)b) - (*(double *)a < *(double *)b);
}

#define ARRAY(T, name, n, value) \
    T *name = aligned_alloc(64, ((n) * sizeof(T) + 63) / 64 * 64); \
    for (int64_t i = 0; i < (n); i++) name[i] = (value)

// The median of nine runs, after three to warm up.
#define REPORT(kernel, out, n, ...) { \
    double times[12], check = 0; \
    for (int run = 0; run < 12; run++) { \
        double start = omp_get_wtime(); \
        kernel(__VA_ARGS__); \
        times[run] = omp_get_wtime() - start; \
    } \
    qsort(times + 3, 9, sizeof(double), ascending); \
    for (int i = 0; i < (n); i++) check += fabs((double)out[i]); \
    printf(#kernel " %.9f %.12g\n", times[7], check); \
}

int main(void) {
    ARRAY(float, a, 2048 * 2048, noise(i, 1));
    ARRAY(float, weights, 25, noise(i, 2));
    ARRAY(float, b, 2048 * 2048, 0);
    REPORT(blur, b, 2048 * 2048, 2048, (void *)a, (void *)weights, (void *)b)
    REPORT(transpose, b, 2048 * 2048, 2048, (void *)a, (void *)b)
    ARRAY(float, x, 2048, noise(i, 2));
    ARRAY(float, y, 2048, 0);
    REPORT(gemv, y, 2048, 2048, (void *)a, x, y)
    ARRAY(uint8_t, cells, 4096 * 4096, 2 * noise(i, 1));
    ARRAY(uint8_t, next, 4096 * 4096, 0);
    REPORT(life, next, 4096 * 4096, 4096, (void *)cells, (void *)next)
    ARRAY(double, cube, 200 * 200 * 200, noise(i, 1));
    ARRAY(double, result, 200 * 200 * 200, 0);
    REPORT(laplace, result, 200 * 200 * 200, 200, (void *)cube, (void *)result)
    ARRAY(float, points, 4 << 19, noise(i, 1));
    ARRAY(float, centres, 64 * 4, noise(i, 2));
    ARRAY(int32_t, which, 1 << 19, 0);
    REPORT(nearest, which, 1 << 19, 1 << 19, 64, (void *)points, (void *)centres, which)
    ARRAY(int32_t, steps, 1 << 18, 0);
    REPORT(collatz, steps, 1 << 18, 1 << 18, steps)
    ARRAY(float, sorted, 1 << 16, i);
    ARRAY(float, keys, 1 << 19, 65536 * noise(i, 1));
    REPORT(search, which, 1 << 19, 1 << 16, 1 << 19, sorted, keys, which)
}
