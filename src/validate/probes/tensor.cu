// Tensor cores, through mma. NAME_latency runs one dependent chain, and NAME_rate four independent
// ones. A trip is 16 instructions.

template <typename T, int CHAINS, typename Step>
__device__ void chains(T *out, int trips, Step step)
{
    T c[CHAINS][4], a = out[threadIdx.x], sum = 0;
    for (int i = 0; i < 4 * CHAINS; ++i)
        c[i / 4][i % 4] = i;
#pragma unroll 1
    for (int j = 0; j < trips; ++j) {
#pragma unroll
        for (int k = 0; k < 16; ++k)
            step(c[k % CHAINS], a);
    }
    for (int i = 0; i < 4 * CHAINS; ++i)
        sum += c[i / 4][i % 4];
    out[(blockIdx.x + 1) * blockDim.x + threadIdx.x] = sum;
}

#define CHAINS(name, count, T, ...)                                                                \
    extern "C" __global__ void name(T *out, int trips)                                             \
    {                                                                                              \
        chains<T, count>(out, trips, [](T *c, T a) { asm volatile(__VA_ARGS__); });                \
    }
#define PROBE(name, T, ...)                                                                        \
    CHAINS(name##_latency, 1, T, __VA_ARGS__)                                                      \
    CHAINS(name##_rate, 4, T, __VA_ARGS__)

#define MMA "mma.sync.aligned."
#define TWO "{%0, %1}"
#define FOUR "{%0, %1, %2, %3}"
#define TWO_SUMS "+r"(c[0]), "+r"(c[1]) : "r"(a)
#define FOUR_SUMS "+r"(c[0]), "+r"(c[1]), "+r"(c[2]), "+r"(c[3]) : "r"(a)
#define WIDE_OPERANDS FOUR ", {%4, %4, %4, %4}, {%4, %4}, " FOUR ";"

#if __CUDA_ARCH__ >= 750
PROBE(k8_f16, unsigned,
      MMA "m16n8k8.row.col.f16.f16.f16.f16 " TWO ", {%2, %2}, {%2}, " TWO ";" : TWO_SUMS)
PROBE(k8_f32, unsigned,
      MMA "m16n8k8.row.col.f32.f16.f16.f32 " FOUR ", {%4, %4}, {%4}, " FOUR ";" : FOUR_SUMS)
#endif
#if __CUDA_ARCH__ >= 800
PROBE(k16_f16, unsigned,
      MMA "m16n8k16.row.col.f16.f16.f16.f16 " TWO ", {%2, %2, %2, %2}, {%2, %2}, " TWO ";"
      : TWO_SUMS)
PROBE(k16_f32, unsigned, MMA "m16n8k16.row.col.f32.f16.f16.f32 " WIDE_OPERANDS : FOUR_SUMS)
PROBE(k8_tf32, unsigned, MMA "m16n8k8.row.col.f32.tf32.tf32.f32 " WIDE_OPERANDS : FOUR_SUMS)
PROBE(k32_s8, unsigned, MMA "m16n8k32.row.col.s32.s8.s8.s32 " WIDE_OPERANDS : FOUR_SUMS)
PROBE(k4_f64, double,
      MMA "m8n8k4.row.col.f64.f64.f64.f64 " TWO ", {%2}, {%2}, " TWO ";"
      : "+d"(c[0]), "+d"(c[1]) : "d"(a))
#endif
