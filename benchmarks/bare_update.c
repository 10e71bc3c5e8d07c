/* The floor for any kernel: one dot product and two vector updates a pair, on rows that stay in the L1 cache.
 * kernel.py compiles it for the CPU at hand. Successive pairs share no row, so they overlap freely. */
#if defined(__AVX512F__)
#define LANES 16
#elif defined(__AVX__)
#define LANES 8
#else
#define LANES 4
#endif
#define ROWS 8
#define WIDTH ((SIZE + LANES - 1) / LANES)

typedef float wide __attribute__((vector_size(4 * LANES)));
typedef float quad __attribute__((vector_size(16)));
static wide words[ROWS][WIDTH], contexts[ROWS][WIDTH];

float run(long n_pairs) {
    for (int row = 0; row < ROWS; row++)
        for (int d = 0; d < WIDTH; d++) words[row][d] = contexts[row][d] = (wide){0} + 0.01f * (row + 1);
    for (long pair = 0; pair < n_pairs; pair++) {
        wide *w = words[pair % ROWS], *c = contexts[(3 * pair + 1) % ROWS];
        union { wide all; quad parts[LANES / 4]; } sum = {{0}};
        quad folded = {0};
        for (int d = 0; d < WIDTH; d++) sum.all += w[d] * c[d];
        for (int part = 0; part < LANES / 4; part++) folded += sum.parts[part];
        const float step = 1e-3f * (1 - ((folded[0] + folded[1]) + (folded[2] + folded[3])));
        for (int d = 0; d < WIDTH; d++) {
            const wide old_w = w[d], old_c = c[d];
            w[d] = old_w + step * old_c;
            c[d] = old_c + step * old_w;
        }
    }
    return words[0][0][0];
}
