/* The vector operations of one instruction set, under names that kernel_body.h can use with any of them.
 *
 * A `wide` is as many floats as a register holds (LANES); a `quad` is always four. fma(a, b, c) is c + a * b and
 * fms(a, b, c) is c - a * b. rsqrt is approximate, with a relative error below 3.7e-4 (AVX2), 6.2e-5 (AVX-512) or
 * 2e-5 (NEON). It only scales step sizes.
 */
#undef TARGET
#undef LANES
#undef WIDE
#undef QUAD

#if defined(_MSC_VER) && !defined(__clang__)
#define TARGET
#elif defined(SIMD_AVX512)
#define TARGET __attribute__((target("avx2,fma,avx512f,avx512dq,avx512vl")))
#elif defined(SIMD_AVX2)
#define TARGET __attribute__((target("avx2,fma")))
#else
#define TARGET
#endif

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
OP quad QUAD(sub)(quad a, quad b) { return _mm_sub_ps(a, b); }
OP quad QUAD(mul)(quad a, quad b) { return _mm_mul_ps(a, b); }
OP quad QUAD(max)(quad a, quad b) { return _mm_max_ps(a, b); }
OP quad QUAD(fma)(quad a, quad b, quad c) { return _mm_fmadd_ps(a, b, c); }
OP quad QUAD(fms)(quad a, quad b, quad c) { return _mm_fnmadd_ps(a, b, c); }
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
#endif

OP wide WIDE(all)(float x) { return INTRINSIC(set1)(x); }
OP wide WIDE(load)(const float *at) { return INTRINSIC(loadu)(at); }
OP void WIDE(store)(float *at, wide a) { INTRINSIC(storeu)(at, a); }
OP wide WIDE(add)(wide a, wide b) { return INTRINSIC(add)(a, b); }
OP wide WIDE(mul)(wide a, wide b) { return INTRINSIC(mul)(a, b); }
OP wide WIDE(fma)(wide a, wide b, wide c) { return INTRINSIC(fmadd)(a, b, c); }
OP wide WIDE(fms)(wide a, wide b, wide c) { return INTRINSIC(fnmadd)(a, b, c); }
/* Four partial sums of all the lanes. */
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
OP quad QUAD(max)(quad a, quad b) { return vmaxq_f32(a, b); }
OP quad QUAD(fma)(quad a, quad b, quad c) { return vfmaq_f32(c, a, b); }
OP quad QUAD(fms)(quad a, quad b, quad c) { return vfmsq_f32(c, a, b); }
OP quad QUAD(clip)(quad a, quad limit) { return vmaxq_f32(vnegq_f32(limit), vminq_f32(limit, a)); }
OP float QUAD(first)(quad a) { return vgetq_lane_f32(a, 0); }
OP quad QUAD(total)(quad a) { return vdupq_n_f32(vaddvq_f32(a)); }
OP quad QUAD(rsqrt)(quad a) {
    quad estimate = vrsqrteq_f32(a); /* 8 bits; one Newton step doubles them */
    return vmulq_f32(estimate, vrsqrtsq_f32(vmulq_f32(a, estimate), estimate));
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

#endif
