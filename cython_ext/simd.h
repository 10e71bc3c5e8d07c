/* The vector operations of one instruction set, under names that kernel_body.h can use with any of them.
 *
 * A `wide` is as many floats as a register holds (LANES); a `quad` is always four, and a wide has QUADS
 * of them, within each of which `transpose`, `total`, `add_pairs` and `add_halves` work. fma(a, b, c) is c + a * b and
 * fms(a, b, c) is c - a * b. rsqrt is approximate, with a relative error below 3.7e-4 (AVX2), 6.2e-5 (AVX-512) or
 * 2e-5 (NEON). It only scales step sizes.
 */
#undef TARGET
#undef LANES
#undef WIDE
#undef QUAD
#undef UNROLLED
#undef HOLD
#undef ROLLED

#if defined(_MSC_VER) && !defined(__clang__)
#define TARGET
#elif defined(SIMD_AVX512)
#define TARGET __attribute__((target("avx2,fma,avx512f,avx512dq,avx512vl")))
#elif defined(SIMD_AVX2)
#define TARGET __attribute__((target("avx2,fma")))
#else
#define TARGET
#endif

#if defined(__GNUC__)
#define UNROLLED _Pragma("GCC unroll 16")
#define ROLLED _Pragma("GCC unroll 1")
#define APART __attribute__((noinline))
#else
#define APART __declspec(noinline)
#define UNROLLED
#define ROLLED
#endif

/* Compilers would load a value again for each use. */
#if defined(__GNUC__) && (defined(SIMD_AVX2) || defined(SIMD_AVX512))
#define HOLD(value) __asm__("" : "+v"(value))
#else
#define HOLD(value) (void)0
#endif

#define QUADS (LANES / 4)
#define SPAN (LANES == 16 ? 4 : 3) /* wides of four rows that leave a few registers free */
#define OP TARGET GLOVE_INLINE
#define wide NAMED(wide_t)
#define quad NAMED(quad_t)
#define QUAD(operation) NAMED(quad_##operation)

#if defined(SIMD_AVX2) || defined(SIMD_AVX512)

typedef __m128 quad;
OP quad QUAD(all)(float x) { return _mm_set1_ps(x); }
OP quad QUAD(load)(const float *at) { return _mm_loadu_ps(at); }
OP void QUAD(store)(float *at, quad a) { _mm_storeu_ps(at, a); }
OP quad QUAD(add)(quad a, quad b) { return _mm_add_ps(a, b); }
OP quad QUAD(mul)(quad a, quad b) { return _mm_mul_ps(a, b); }
OP float QUAD(first)(quad a) { return _mm_cvtss_f32(a); }
OP void QUAD(transpose)(quad *q) { _MM_TRANSPOSE4_PS(q[0], q[1], q[2], q[3]); }
OP quad QUAD(total)(quad a) {
    a = _mm_add_ps(a, _mm_permute_ps(a, 0x4E));
    return _mm_add_ps(a, _mm_permute_ps(a, 0xB1));
}
#define WIDE(operation) NAMED(wide_##operation)

#if defined(SIMD_AVX512)
#define LANES 16
#define INTRINSIC(name) _mm512_##name##_ps
typedef __m512 wide;
OP quad QUAD(rsqrt)(quad a) { return _mm_rsqrt14_ps(a); }
OP wide WIDE(rsqrt)(wide a) { return _mm512_rsqrt14_ps(a); }
OP wide WIDE(clip)(wide a, wide limit) { return _mm512_range_ps(a, limit, 2); }
OP __m256 WIDE(eight)(wide a) { return _mm256_add_ps(_mm512_castps512_ps256(a), _mm512_extractf32x8_ps(a, 1)); }
OP wide WIDE(join)(const quad *q) {
    const wide two = _mm512_insertf32x4(_mm512_castps128_ps512(q[0]), q[1], 1);
    return _mm512_insertf32x4(_mm512_insertf32x4(two, q[2], 2), q[3], 3);
}
OP wide WIDE(fold_two)(wide a, wide b) {
    return _mm512_add_ps(_mm512_shuffle_f32x4(a, b, 0x88), _mm512_shuffle_f32x4(a, b, 0xDD));
}
OP wide WIDE(fold_each)(const wide *w) { return WIDE(fold_two)(WIDE(fold_two)(w[0], w[1]), WIDE(fold_two)(w[2], w[3])); }
#else
#define LANES 8
#define INTRINSIC(name) _mm256_##name##_ps
typedef __m256 wide;
OP quad QUAD(rsqrt)(quad a) { return _mm_rsqrt_ps(a); }
OP wide WIDE(rsqrt)(wide a) { return _mm256_rsqrt_ps(a); }
OP wide WIDE(clip)(wide a, wide limit) {
    return _mm256_max_ps(_mm256_sub_ps(_mm256_setzero_ps(), limit), _mm256_min_ps(limit, a));
}
OP __m256 WIDE(eight)(wide a) { return a; }
OP wide WIDE(join)(const quad *q) { return _mm256_insertf128_ps(_mm256_castps128_ps256(q[0]), q[1], 1); }
OP wide WIDE(fold_each)(const wide *w) {
    return _mm256_add_ps(_mm256_blend_ps(w[0], w[1], 0xF0), _mm256_permute2f128_ps(w[0], w[1], 0x21));
}
#endif

OP wide WIDE(all)(float x) { return INTRINSIC(set1)(x); }
OP wide WIDE(load)(const float *at) { return INTRINSIC(loadu)(at); }
OP void WIDE(store)(float *at, wide a) { INTRINSIC(storeu)(at, a); }
OP wide WIDE(add)(wide a, wide b) { return INTRINSIC(add)(a, b); }
OP wide WIDE(mul)(wide a, wide b) { return INTRINSIC(mul)(a, b); }
OP wide WIDE(fma)(wide a, wide b, wide c) { return INTRINSIC(fmadd)(a, b, c); }
OP wide WIDE(fms)(wide a, wide b, wide c) { return INTRINSIC(fnmadd)(a, b, c); }
OP wide WIDE(sub)(wide a, wide b) { return INTRINSIC(sub)(a, b); }
OP wide WIDE(total)(wide a) {
    a = WIDE(add)(a, INTRINSIC(permute)(a, 0x4E));
    return WIDE(add)(a, INTRINSIC(permute)(a, 0xB1));
}
/* (a0 + a2, b0 + b2, a1 + a3, b1 + b3) */
OP wide WIDE(add_pairs)(wide a, wide b) { return WIDE(add)(INTRINSIC(unpacklo)(a, b), INTRINSIC(unpackhi)(a, b)); }
/* (a0 + a2, a1 + a3, b0 + b2, b1 + b3) */
OP wide WIDE(add_halves)(wide a, wide b) {
    return WIDE(add)(INTRINSIC(shuffle)(a, b, 0x44), INTRINSIC(shuffle)(a, b, 0xEE));
}
OP void WIDE(transpose)(wide *w) {
    const wide a = INTRINSIC(unpacklo)(w[0], w[1]), b = INTRINSIC(unpacklo)(w[2], w[3]);
    const wide c = INTRINSIC(unpackhi)(w[0], w[1]), d = INTRINSIC(unpackhi)(w[2], w[3]);
    w[0] = INTRINSIC(shuffle)(a, b, 0x44), w[1] = INTRINSIC(shuffle)(a, b, 0xEE);
    w[2] = INTRINSIC(shuffle)(c, d, 0x44), w[3] = INTRINSIC(shuffle)(c, d, 0xEE);
}
/* Four partial sums of all the lanes. `fold_each` does this to QUADS wides, and joins the results. */
OP quad WIDE(fold)(wide a) {
    __m256 eight = WIDE(eight)(a);
    return _mm_add_ps(_mm256_castps256_ps128(eight), _mm256_extractf128_ps(eight, 1));
}
#undef INTRINSIC

#else /* A register holds a quad. */

#if defined(SIMD_NEON)
typedef float32x4_t quad;
OP quad QUAD(all)(float x) { return vdupq_n_f32(x); }
OP quad QUAD(load)(const float *at) { return vld1q_f32(at); }
OP void QUAD(store)(float *at, quad a) { vst1q_f32(at, a); }
OP quad QUAD(add)(quad a, quad b) { return vaddq_f32(a, b); }
OP quad QUAD(sub)(quad a, quad b) { return vsubq_f32(a, b); }
OP quad QUAD(mul)(quad a, quad b) { return vmulq_f32(a, b); }
OP quad QUAD(fma)(quad a, quad b, quad c) { return vfmaq_f32(c, a, b); }
OP quad QUAD(fms)(quad a, quad b, quad c) { return vfmsq_f32(c, a, b); }
OP quad QUAD(clip)(quad a, quad limit) { return vmaxq_f32(vnegq_f32(limit), vminq_f32(limit, a)); }
OP float QUAD(first)(quad a) { return vgetq_lane_f32(a, 0); }
OP quad QUAD(total)(quad a) { return vdupq_n_f32(vaddvq_f32(a)); }
OP quad QUAD(rsqrt)(quad a) {
    quad estimate = vrsqrteq_f32(a); /* 8 bits; one Newton step doubles them */
    return vmulq_f32(estimate, vrsqrtsq_f32(vmulq_f32(a, estimate), estimate));
}
OP quad QUAD(add_pairs)(quad a, quad b) { return vaddq_f32(vzip1q_f32(a, b), vzip2q_f32(a, b)); }
OP quad QUAD(add_halves)(quad a, quad b) {
    return vcombine_f32(vadd_f32(vget_low_f32(a), vget_high_f32(a)), vadd_f32(vget_low_f32(b), vget_high_f32(b)));
}
OP void QUAD(transpose)(quad *q) {
    quad a = vzip1q_f32(q[0], q[2]), b = vzip2q_f32(q[0], q[2]), c = vzip1q_f32(q[1], q[3]), d = vzip2q_f32(q[1], q[3]);
    q[0] = vzip1q_f32(a, c);
    q[1] = vzip2q_f32(a, c);
    q[2] = vzip1q_f32(b, d);
    q[3] = vzip2q_f32(b, d);
}
#else
#if defined(__GNUC__) && !defined(GLOVE_PLAIN_C)
typedef float quad __attribute__((vector_size(16)));
#define LANE(a, i) (a)[i]
#define ARITHMETIC(a, sign, b) return a sign b
#else
typedef struct {
    float lanes[4];
} quad;
#define LANE(a, i) (a).lanes[i]
#define ARITHMETIC(a, sign, b) EACH_LANE(LANE(a, i) sign LANE(b, i))
#endif
#define EACH_LANE(value)                           \
    quad result = {0};                             \
    int i;                                         \
    for (i = 0; i < 4; i++) LANE(result, i) = (value); \
    return result
OP quad QUAD(all)(float x) { EACH_LANE(x); }
OP quad QUAD(load)(const float *at) { quad a; memcpy(&a, at, sizeof a); return a; }
OP void QUAD(store)(float *at, quad a) { memcpy(at, &a, sizeof a); }
OP quad QUAD(add)(quad a, quad b) { ARITHMETIC(a, +, b); }
OP quad QUAD(sub)(quad a, quad b) { ARITHMETIC(a, -, b); }
OP quad QUAD(mul)(quad a, quad b) { ARITHMETIC(a, *, b); }
OP quad QUAD(max)(quad a, quad b) { EACH_LANE(LANE(a, i) > LANE(b, i) ? LANE(a, i) : LANE(b, i)); }
OP quad QUAD(min)(quad a, quad b) { EACH_LANE(LANE(a, i) < LANE(b, i) ? LANE(a, i) : LANE(b, i)); }
OP quad QUAD(fma)(quad a, quad b, quad c) { return QUAD(add)(c, QUAD(mul)(a, b)); }
OP quad QUAD(fms)(quad a, quad b, quad c) { return QUAD(sub)(c, QUAD(mul)(a, b)); }
OP quad QUAD(rsqrt)(quad a) { EACH_LANE(1 / sqrtf(LANE(a, i))); }
OP quad QUAD(clip)(quad a, quad limit) { return QUAD(max)(QUAD(sub)(QUAD(all)(0), limit), QUAD(min)(limit, a)); }
OP float QUAD(first)(quad a) { return LANE(a, 0); }
OP quad QUAD(total)(quad a) { return QUAD(all)((LANE(a, 0) + LANE(a, 2)) + (LANE(a, 1) + LANE(a, 3))); }
OP quad QUAD(add_pairs)(quad a, quad b) { EACH_LANE(LANE(i % 2 ? b : a, i / 2) + LANE(i % 2 ? b : a, i / 2 + 2)); }
OP quad QUAD(add_halves)(quad a, quad b) { EACH_LANE(LANE(i / 2 ? b : a, i % 2) + LANE(i / 2 ? b : a, i % 2 + 2)); }
OP quad QUAD(column)(const quad *q, int lane) { EACH_LANE(LANE(q[i], lane)); }
OP void QUAD(transpose)(quad *q) {
    quad a = QUAD(column)(q, 0), b = QUAD(column)(q, 1), c = QUAD(column)(q, 2), d = QUAD(column)(q, 3);
    q[0] = a, q[1] = b, q[2] = c, q[3] = d;
}
#undef EACH_LANE
#endif

#define LANES 4
#define WIDE(operation) NAMED(quad_##operation)
typedef quad wide;
OP quad QUAD(fold)(quad a) { return a; }
OP quad QUAD(fold_each)(const quad *q) { return q[0]; }
OP quad QUAD(join)(const quad *q) { return q[0]; }

#endif
