// Hopper's asynchronous tensor instruction; compile for sm_90a. A trip is 8 products of
// 64 x 128 x 16 by each group of four warps, with both operands in shared memory.

#define SUMS_4(i) "+f"(c[i]), "+f"(c[i + 1]), "+f"(c[i + 2]), "+f"(c[i + 3])
#define SUMS_16(i) SUMS_4(i), SUMS_4(i + 4), SUMS_4(i + 8), SUMS_4(i + 12)
#define TEN(t)                                                                                     \
    "%" #t "0, %" #t "1, %" #t "2, %" #t "3, %" #t "4, %" #t "5, %" #t "6, %" #t "7, %" #t         \
    "8, %" #t "9, "
#define SUM_NAMES "{" TEN() TEN(1) TEN(2) TEN(3) TEN(4) TEN(5) "%60, %61, %62, %63}"

extern "C" __global__ void __launch_bounds__(512) wgmma_rate(float *out, int trips)
{
    __shared__ __align__(1024) unsigned tile[4096];
    float c[64] = {}, sum = 0;

    for (int i = threadIdx.x; i < 4096; i += blockDim.x)
        tile[i] = 0;
    asm volatile("fence.proxy.async;");
    __syncthreads();

    // The address in units of 16 bytes, 1024 bytes between groups of 8 rows, 128-byte swizzle.
    unsigned long long operand =
        (__cvta_generic_to_shared(tile) & 0x3ffff) >> 4 | 64ull << 32 | 1ull << 62;
#pragma unroll 1
    for (int j = 0; j < trips; ++j) {
        asm volatile("wgmma.fence.sync.aligned;");
#pragma unroll
        for (int k = 0; k < 8; ++k)
            asm volatile("wgmma.mma_async.sync.aligned.m64n128k16.f32.f16.f16 " SUM_NAMES
                         ", %64, %64, 1, 1, 1, 0, 0;"
                         : SUMS_16(0), SUMS_16(16), SUMS_16(32), SUMS_16(48)
                         : "l"(operand));
        asm volatile("wgmma.commit_group.sync.aligned;");
        asm volatile("wgmma.wait_group.sync.aligned 0;"
                     : SUMS_16(0), SUMS_16(16), SUMS_16(32), SUMS_16(48));
    }
    for (int i = 0; i < 64; ++i)
        sum += c[i];
    out[blockIdx.x * blockDim.x + threadIdx.x] = sum;
}
