// Loads, stores, atomics, textures and asynchronous copies, to be compiled and never run.
#include <cuda_bf16.h>
#include <cuda_fp16.h>

#define SHARED(pointer) ((unsigned)__cvta_generic_to_shared(pointer))

__constant__ uint4 table[64];

template <class T> __global__ void moves(T *out, T *in, T **anywhere, int n)
{
    __shared__ T tile[256];
    T local[40];
    int i = threadIdx.x;

    for (int j = 0; j < n; j++)
        local[j] = in[j * n], tile[i + j] = ((T *)table)[j], out[j] = ((T *)table)[i + j];
    __syncthreads();
    out[i] = local[i], out[i - 64] = tile[i ^ n], out[n] = tile[n], out[1] = tile[3];
    anywhere[i][1] = anywhere[n][i];
    __stcg(out + 2, __ldg(in + i)), __stcs(out + 3, __ldcg(in + 1)), __stwt(out + 4, __ldcs(in));
    __stwb(out + 5, __ldlu(in + 2)), out[6] = __ldcv(in + 3), out[7] = __ldca(in + 4);
}
template __global__ void moves(signed char *, signed char *, signed char **, int);
template __global__ void moves(unsigned short *, unsigned short *, unsigned short **, int);
template __global__ void moves(float *, float *, float **, int);
template __global__ void moves(double *, double *, double **, int);
template __global__ void moves(uint4 *, uint4 *, uint4 **, int);

template <class T> __device__ T integer_atomics(T *p, T a)
{
    atomicAdd(p + 9, a), atomicMax(p + 10, a), atomicOr(p + 11, a), atomicAdd(p + 12, 1);
    return atomicAdd(p, a) + atomicMin(p + 1, a) + atomicAnd(p + 2, a) + atomicXor(p + 3, a) +
           atomicExch(p + 4, a) + atomicCAS(p + 5, a, 1) + atomicAdd_system(p + 6, a) +
           atomicMax_block(p + 7, a);
}

template <class T> __device__ T real_atomics(T *p, T a)
{
    atomicAdd(p + 1, a);
    return atomicAdd(p, a);
}

#define ATOMICS(name, T, operations)                                                               \
    __global__ void name(T *out, T **anywhere)                                                     \
    {                                                                                              \
        __shared__ T tile[256];                                                                    \
        int i = threadIdx.x;                                                                       \
        out[0] = operations(out + i, out[i]) + operations(tile + i, out[1]) +                      \
                 operations(anywhere[i], out[2]);                                                  \
    }
ATOMICS(int_atomics, int, integer_atomics)
ATOMICS(long_atomics, unsigned long long, integer_atomics)
ATOMICS(float_atomics, float, real_atomics)
ATOMICS(double_atomics, double, real_atomics)
ATOMICS(half_atomics, half2, real_atomics)
ATOMICS(bfloat_atomics, nv_bfloat162, real_atomics)

__global__ void ordering(unsigned *p, void **anywhere)
{
    unsigned a = atomicInc(p, 9) + atomicDec(p + threadIdx.x, 9);

    __threadfence_block(), p[1] = a, __threadfence(), p[2] = a, __threadfence_system();
    asm volatile("ld.acquire.gpu.u32 %0, [%1]; st.release.sys.u32 [%1+4], %0;" : "=r"(a) : "l"(p));
    asm volatile("prefetch.global.L2 [%0]; prefetch.global.L1 [%0+128];" ::"l"(p));
    asm volatile("ld.global.L1::no_allocate.L2::128B.u32 %0, [%1];" : "=r"(a) : "l"(p));
    p[a] = __isShared(anywhere[a]) + __isGlobal(anywhere[1]) + __isLocal(anywhere[2]);
}

__global__ void images(float4 *out, cudaTextureObject_t texture, cudaSurfaceObject_t surface,
                       cudaTextureObject_t *textures)
{
    int i = threadIdx.x;
    float x = out[i].x, y = out[i].y;

    out[0] = tex1Dfetch<float4>(texture, i), out[1].x = tex1D<float>(texture, x);
    out[2] = tex2D<float4>(texture, x, y), out[3].x = tex3D<float>(texture, x, y, x);
    out[4] = tex2DLod<float4>(texture, x, y, x), out[5] = tex2Dgather<float4>(texture, x, y, 1);
    out[6] = tex2DLayered<float4>(texture, x, y, i), out[7] = texCubemap<float4>(texture, x, y, x);
    out[8] = tex2DGrad<float4>(texture, x, y, {x, y}, {y, x});
    out[9].x = tex2D<float>(textures[i], x, y), out[10].x = tex1Dfetch<float>(textures[0], i);
    surf2Dwrite(surf1Dread<float4>(surface, i), surface, i, i);
    surf3Dwrite(surf2Dread<char>(surface, i, 1, cudaBoundaryModeClamp), surface, i, i, i);
}

#if __CUDA_ARCH__ >= 800
__global__ void copies(uint4 *p, int n)
{
    __shared__ uint4 tile[256];
    __shared__ unsigned long long barrier;
    unsigned to = SHARED(tile + threadIdx.x), at = SHARED(&barrier);

    asm volatile("cp.async.ca.shared.global [%0], [%1], 4; cp.async.commit_group;"
                 "cp.async.cg.shared.global.L2::128B [%0+16], [%1+16], 16, %2;"
                 "cp.async.wait_group 1; cp.async.wait_all;" ::"r"(to),
                 "l"(p + threadIdx.x), "r"(n));
    asm volatile("{.reg .b64 state; .reg .pred done; mbarrier.init.shared.b64 [%0], 32;"
                 "cp.async.mbarrier.arrive.shared.b64 [%0];"
                 "mbarrier.arrive.shared.b64 state, [%0];"
                 "wait: mbarrier.test_wait.shared.b64 done, [%0], state; @!done bra wait;"
                 "mbarrier.inval.shared.b64 [%0];}" ::"r"(at));
    asm volatile(
        "{.reg .b64 policy; createpolicy.fractional.L2::evict_last.b64 policy, 0.5;"
        "st.global.L2::cache_hint.u32 [%0], 1, policy; discard.global.L2 [%0], 128;}" ::"l"(p));
    p[0] = tile[n];
}
#endif

#if __CUDA_ARCH__ >= 900
__global__ void __cluster_dims__(2) clusters(float4 *p, const void *map, int n)
{
    __shared__ __align__(128) uint4 tile[256];
    __shared__ unsigned long long barrier;
    unsigned to = SHARED(tile), at = SHARED(&barrier), remote;

    asm volatile("mapa.shared::cluster.u32 %0, %1, %2;" : "=r"(remote) : "r"(to), "r"(n));
    asm volatile("barrier.cluster.arrive; barrier.cluster.wait; st.shared::cluster.u32 [%0], 1;"
                 "st.async.shared::cluster.mbarrier::complete_tx::bytes.u32 [%0], 1, [%1];"
                 "red.async.relaxed.cluster.shared::cluster.mbarrier::complete_tx::bytes.add.u32"
                 " [%0], 1, [%1]; mbarrier.arrive.release.cluster.shared::cluster.b64 _, [%0];"
                 "fence.proxy.async; fence.mbarrier_init.release.cluster;" ::"r"(remote),
                 "r"(at));
    asm volatile(
        "{.reg .pred done; mbarrier.arrive.expect_tx.shared.b64 _, [%1], 4096;"
        "elect.sync _|done, -1; @done prefetch.tensormap [%2];"
        "cp.async.bulk.shared::cluster.global.mbarrier::complete_tx::bytes"
        " [%0], [%2], 256, [%1];"
        "cp.async.bulk.tensor.2d.shared::cluster.global.mbarrier::complete_tx::bytes"
        " [%0], [%2, {%3, %3}], [%1];"
        "wait: mbarrier.try_wait.parity.shared.b64 done, [%1], %3; @!done bra wait;"
        "cp.async.bulk.tensor.3d.global.shared::cta.bulk_group [%2, {%3, %3, %3}], [%0];"
        "cp.reduce.async.bulk.global.shared::cta.bulk_group.add.u32 [%2], [%0], 64;"
        "cp.reduce.async.bulk.tensor.1d.global.shared::cta.add.bulk_group [%2, {%3}], [%0];"
        "cp.async.bulk.prefetch.L2.global [%2], 64;"
        "cp.async.bulk.prefetch.tensor.1d.L2.global [%2, {%3}];"
        "cp.async.bulk.commit_group; cp.async.bulk.wait_group.read 0;"
        "griddepcontrol.launch_dependents; griddepcontrol.wait;}" ::"r"(to),
        "r"(at), "l"(map), "r"(n));
    p[0] = atomicAdd(p + threadIdx.x, p[1]);
    asm volatile("{.reg .b32 a; multimem.ld_reduce.min.u32 a, [%0]; multimem.st.b32 [%0+4], a;"
                 "multimem.ld_reduce.add.f16x2 a, [%0+8]; multimem.red.add.u32 [%0], a;}" ::"l"(
                     p + threadIdx.x));
#if __CUDA_ARCH__ >= 1000
    asm volatile("{.reg .b64 a, b, c, d; ld.global.v4.b64 {a, b, c, d}, [%0];"
                 "st.global.v4.b64 [%0+32], {a, b, c, d};}" ::"l"(p + threadIdx.y));
#endif
}
#endif
