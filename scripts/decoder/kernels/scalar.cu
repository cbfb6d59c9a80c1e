// Arithmetic, conversions, warp operations and control flow: one use of each, to be compiled and
// never run. Every result is stored, so that none is optimised away.
#include <cstdio>
#include <cuda_bf16.h>
#include <cuda_fp16.h>
#include <cuda_fp8.h>

#define KEEP(value) (*out++ = (value))
#define SPECIAL(name)                                                                              \
    do {                                                                                           \
        unsigned value;                                                                            \
        asm volatile("mov.u32 %0, %%" name ";" : "=r"(value));                                     \
        KEEP(value);                                                                               \
    } while (0)

template <class T> __device__ void integer_operations(volatile T *out, T a, T b, T c)
{
    KEEP(a + b + c), KEEP(a - b), KEEP(a * b + c), KEEP(a / b), KEEP(a % c), KEEP(a / 7);
    KEEP(a << b), KEEP(a >> c), KEEP(a * 8 + b), KEEP((a & b) ^ ~c), KEEP(a < b ? a : c);
    KEEP(min(a, b)), KEEP(max(a, max(b, c))), KEEP(a == b || b > c), KEEP(a * 65536);
    KEEP((T)(float)a), KEEP((T)(double)b), KEEP((signed char)a), KEEP((short)b);
}

// Once on each thread's values and once on values that the warp shares, for the uniform path.
template <class T> __global__ void integers(T *out, const T *in, T a, T b)
{
    integer_operations(out + threadIdx.x * 32, in[threadIdx.x], in[threadIdx.y], a);
    for (T i = 0; i < b; i += a)
        integer_operations<T>(out + i, a + i, b, blockIdx.x);
}
template __global__ void integers(int *, const int *, int, int);
template __global__ void integers(unsigned *, const unsigned *, unsigned, unsigned);
template __global__ void integers(long long *, const long long *, long long, long long);
template __global__ void integers(size_t *, const size_t *, size_t, size_t);

__global__ void bits(volatile unsigned *out, const unsigned *in, unsigned c)
{
    unsigned a = in[threadIdx.x], b = in[threadIdx.y];

    KEEP(__popc(a)), KEEP(__clz(a)), KEEP(__ffs(a)), KEEP(__brev(a)), KEEP(__popc(c) + __clz(c));
    KEEP(__byte_perm(a, b, c)), KEEP(__funnelshift_l(a, b, c)), KEEP(__funnelshift_rc(a, b, 5));
    KEEP(__mulhi(a, b)), KEEP(__umulhi(a, c)), KEEP(__mul24(a, b)), KEEP(__sad(a, b, c));
    KEEP(abs((int)a)), KEEP(__hadd((int)a, (int)b)), KEEP(__fns(a, b, 2)), KEEP(__brev(c));
    KEEP(__dp4a(a, b, c)), KEEP(__dp4a((int)a, (int)b, 1)), KEEP(__dp2a_lo(a, b, c));
    KEEP(__vadd2(a, b)), KEEP(__vabsdiffu4(a, b)), KEEP(__vsadu4(a, b)), KEEP(__vmaxs2(a, b));
    KEEP(__vaddss4(a, b)), KEEP(__vimax3_s32(a, b, c)), KEEP(__viaddmin_s16x2_relu(a, b, c));
    KEEP(__vimax_s32_relu(a, b)), KEEP(__viaddmax_u32(a, b, 9)), KEEP((1u << b) - 1);
    asm("bfe.s32 %0, %0, %1, %2;" : "+r"(a) : "r"(b), "r"(c));
    asm("bfi.b32 %0, %0, %1, %2, 7;" : "+r"(a) : "r"(b), "r"(c));
    asm("prmt.b32.f4e %0, %0, %1, %2;" : "+r"(a) : "r"(b), "r"(c));
    asm("cvt.pack.sat.s8.s32.b32 %0, %0, %1, %2;" : "+r"(a) : "r"(b), "r"(c));
    asm("cvt.sat.u8.s32 %0, %0;" : "+r"(a));
    KEEP(a);
}

template <class T> __global__ void reals(volatile T *out, const T *in, T c)
{
    T a = in[threadIdx.x], b = in[threadIdx.y];

    KEEP(a + b), KEEP(a * c), KEEP(fma(-a, fabs(b), c)), KEEP(a * T(0.1) - T(3e12)), KEEP(a / b);
    KEEP(fmin(a, b)), KEEP(fmax(a, fmax(b, c))), KEEP(a < b), KEEP(isnan(a) ? b : c);
    KEEP(sqrt(a)), KEEP(rsqrt(a)), KEEP(exp(a)), KEEP(log(a)), KEEP(sin(a)), KEEP(tanh(a));
    KEEP(floor(a)), KEEP(ceil(b)), KEEP(rint(a)), KEEP(trunc(c)), KEEP(copysign(a, b));
    KEEP((int)a), KEEP((unsigned long long)b), KEEP((float)a * 0.3), KEEP(c * c + 1);
}
template __global__ void reals(volatile float *, const float *, float);
template __global__ void reals(volatile double *, const double *, double);

__global__ void rounded(volatile float *out, const float *in, double d)
{
    float a = in[threadIdx.x], b = in[threadIdx.y];

    KEEP(__fadd_rz(a, b)), KEEP(__fmul_ru(a, b)), KEEP(__fmaf_rd(a, b, a)), KEEP(__saturatef(a));
    KEEP(__sinf(a)), KEEP(__cosf(a)), KEEP(__expf(a)), KEEP(__log2f(a)), KEEP(__fdividef(a, b));
    KEEP(__dadd_rd(a, d)), KEEP(__fma_ru(a, d, b)), KEEP(__float2int_ru(a)), KEEP(a * b * 0.5f);
    KEEP(__double2float_rz(d)), KEEP(__uint2float_rd(threadIdx.x)), KEEP((unsigned char)b);
    asm("tanh.approx.f32 %0, %0;" : "+f"(a));
    KEEP(a);
#if __CUDA_ARCH__ >= 1000
    float2 pair = __ffma2_rn({a, b}, __fadd2_rn({b, a}, {1, 1}), __fmul2_rn({a, a}, {b, b}));
    KEEP(pair.x), KEEP(pair.y);
#endif
}

template <class Pair> __global__ void halves(Pair *out, const Pair *in, Pair c, float2 *wide)
{
    Pair a = in[threadIdx.x], b = in[threadIdx.y];
    float2 f = wide[threadIdx.x];

    KEEP(a + b), KEEP(a * c), KEEP(__hfma2(a, -b, c)), KEEP(__hfma2_sat(a, b, __habs2(a)));
    KEEP(__hmax2(a, b)), KEEP(__hlt2(a, b)), KEEP(__hbeq2(a, c) ? a : b), KEEP(h2exp(a));
    KEEP(Pair(a.y * b.x, a.x + b.y)), KEEP(Pair(f.x, f.y)), KEEP(a * Pair(1.5f, -0.1f));
    KEEP(h2sqrt(a)), KEEP(h2floor(b)), KEEP(Pair((int)a.x, (short)threadIdx.x));
    wide[0] = {(float)a.x, (float)a.y};
    wide[1] = (float2)__nv_fp8x2_e4m3(f);
    wide[2] = (float2)__nv_fp8x2_e5m2(a);
#if __CUDA_ARCH__ >= 800
    KEEP(__hfma2_relu(a, b, c)), KEEP(__hmin2_nan(a, c));
#endif
}
template __global__ void halves(half2 *, const half2 *, half2, float2 *);
#if __CUDA_ARCH__ >= 800
template __global__ void halves(nv_bfloat162 *, const nv_bfloat162 *, nv_bfloat162, float2 *);
#endif

__global__ void warps(volatile unsigned *out, const unsigned *in, unsigned mask)
{
    unsigned a = in[threadIdx.x], b = in[threadIdx.y];

    KEEP(__shfl_sync(~0u, a, b)), KEEP(__shfl_up_sync(~0u, a, 1)), KEEP(__activemask());
    KEEP(__shfl_down_sync(mask, a, 2, b)), KEEP(__shfl_xor_sync(~0u, a, b, 8));
    KEEP(__ballot_sync(~0u, a > b)), KEEP(__all_sync(b, a)), KEEP(__any_sync(~0u, a));
    KEEP(__uni_sync(~0u, a)), KEEP(__match_any_sync(~0u, a));
    KEEP(__syncthreads_count(a)), KEEP(__syncthreads_or(a)), KEEP(__syncthreads_and(b));
    asm volatile("bar.arrive 1, 64; bar.sync %0, %1; barrier.sync 2;" ::"r"(a), "r"(b));
    SPECIAL("laneid");
    SPECIAL("warpid");
    SPECIAL("smid");
    SPECIAL("nsmid");
    SPECIAL("lanemask_lt");
    SPECIAL("dynamic_smem_size");
    SPECIAL("globaltimer_lo");
    KEEP(clock()), KEEP(clock64() >> 20);
    __nanosleep(a), __nanosleep(100), __prof_trigger(1);
#if __CUDA_ARCH__ >= 800
    KEEP(__reduce_add_sync(~0u, a)), KEEP(__reduce_min_sync(~0u, (int)b));
    KEEP(__reduce_xor_sync(mask, a));
#endif
}

__noinline__ __device__ int collatz(int n)
{
    return n < 2 ? 0 : 1 + collatz(n & 1 ? 3 * n + 1 : n / 2) * n;
}
__noinline__ __device__ int twice(int n)
{
    return 2 * n;
}
__device__ int (*functions[])(int) = {collatz, twice};

__global__ void control(volatile int *out, const int *in, int n)
{
    int a = in[threadIdx.x];

    for (int i = 0; i < a; i++) {
        switch (in[i]) {
        case 0:
            KEEP(1);
            break;
        case 1:
            KEEP(a * n);
            continue;
        case 2:
            KEEP(collatz(a));
            break;
        case 3:
            KEEP(functions[n](a));
            break;
        case 4:
            return;
        case 5:
            __trap();
        case 6:
            printf("%d\n", a);
            break;
        case 7:
            __brkpt();
            break;
        }
        while (atomicCAS((int *)out, 0, 1))
            __syncwarp();
    }
}
