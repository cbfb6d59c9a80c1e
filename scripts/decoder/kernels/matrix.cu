// Tensor core instructions of every generation, to be compiled and never run.
#define D2 "{%0, %1}"
#define D4 "{%0, %1, %2, %3}"
#define A1 "{%4}"
#define A2 "{%4, %5}"
#define A4 "{%4, %5, %6, %7}"
#define EMIT(text)                                                                                 \
    asm volatile(text                                                                              \
                 : "+r"(d.x), "+r"(d.y), "+r"(d.z), "+r"(d.w)                                      \
                 : "r"(a.x), "r"(a.y), "r"(a.z), "r"(a.w), "l"(descriptor), "r"(address))
#define MMA(kind, D, A, B) EMIT("mma.sync.aligned." kind " " D ", " A ", " B ", " D ";")
#define WGMMA(kind, operands) EMIT("wgmma.mma_async.sync.aligned." kind " " operands ";")

__global__ void __launch_bounds__(384, 1) matrices(uint4 *p, size_t descriptor, unsigned address)
{
    uint4 a = p[threadIdx.x], d = p[threadIdx.y];

    EMIT("ldmatrix.sync.aligned.m8n8.x4.shared.b16 " D4 ", [%4];");
    EMIT("ldmatrix.sync.aligned.m8n8.x2.trans.shared.b16 " D2 ", [%9+64];");
    EMIT("movmatrix.sync.aligned.m8n8.trans.b16 %0, %1;");
    MMA("m16n8k8.row.col.f32.f16.f16.f32", D4, A2, A1);
    MMA("m16n8k8.row.col.f16.f16.f16.f16", D2, A2, A1);
    MMA("m8n8k4.row.col.f16.f16.f16.f16", D4, A2, A2);
    MMA("m8n8k16.row.col.satfinite.s32.s8.u8.s32", D2, A1, A1);
    MMA("m8n8k32.row.col.s32.s4.s4.s32", D2, A1, A1);
    MMA("m8n8k128.row.col.s32.b1.b1.s32.xor.popc", D2, A1, A1);
#if __CUDA_ARCH__ >= 800
    MMA("m16n8k16.row.col.f32.bf16.bf16.f32", D4, A4, A2);
    MMA("m16n8k8.row.col.f32.tf32.tf32.f32", D4, A4, A2);
    MMA("m16n8k32.row.col.s32.s8.s8.s32", D4, A4, A2);
    EMIT("mma.sp::ordered_metadata.sync.aligned.m16n8k32.row.col.f32.f16.f16.f32 " D4 ", " A4
         ", " A4 ", " D4 ", %9, 1;");
    EMIT("cvt.rna.tf32.f32 %0, %1;");
    double2 *wide = (double2 *)p + threadIdx.x;
    asm volatile("mma.sync.aligned.m8n8k4.row.col.f64.f64.f64.f64 " D2 ", {%0}, {%1}, " D2 ";"
                 : "+d"(wide->x), "+d"(wide->y));
#endif
#if __CUDA_ARCH__ >= 890
    MMA("m16n8k32.row.col.f32.e4m3.e5m2.f32", D4, A4, A2);
#endif
#if __CUDA_ARCH__ >= 900
    EMIT("stmatrix.sync.aligned.m8n8.x4.trans.shared.b16 [%4], " D4 ";");
#endif
#ifdef __CUDA_ARCH_FEAT_SM90_ALL
    EMIT("setmaxnreg.inc.sync.aligned.u32 232; wgmma.fence.sync.aligned;");
    WGMMA("m64n8k16.f32.f16.f16", D4 ", %8, %8, 1, 1, -1, 0, 1");
    WGMMA("m64n8k16.f32.bf16.bf16", D4 ", " A4 ", %8, 0, 1, 1, 1");
    WGMMA("m64n8k8.f32.tf32.tf32", D4 ", %8, %8, 1, 1, 1");
    WGMMA("m64n8k32.f32.e4m3.e5m2", D4 ", %8, %8, 1, 1, 1");
    WGMMA("m64n8k32.s32.s8.u8", D4 ", " A4 ", %8, 1");
    EMIT("wgmma.commit_group.sync.aligned; wgmma.wait_group.sync.aligned 0;");
    EMIT("setmaxnreg.dec.sync.aligned.u32 40;");
#endif
#ifdef __CUDA_ARCH_FEAT_SM100_ALL
    EMIT("tcgen05.alloc.cta_group::1.sync.aligned.shared::cta.b32 [%9], 32;");
    EMIT("tcgen05.st.sync.aligned.32x32b.x4.b32 [%9], " D4 "; tcgen05.wait::st.sync.aligned;");
    EMIT("tcgen05.cp.cta_group::1.128x256b [%9], %8;");
    EMIT("tcgen05.mma.cta_group::1.kind::f16 [%9], %8, %8, %9, 1;");
    EMIT("tcgen05.mma.cta_group::1.kind::f8f6f4 [%9], [%9], %8, %9, 0;");
    EMIT("tcgen05.mma.cta_group::1.kind::i8 [%9], %8, %8, %9, 1;");
    EMIT("tcgen05.commit.cta_group::1.mbarrier::arrive::one.b64 [%9];");
    EMIT("tcgen05.ld.sync.aligned.16x256b.x1.b32 " D4 ", [%9]; tcgen05.wait::ld.sync.aligned;");
    EMIT("clusterlaunchcontrol.try_cancel.async.shared::cta.mbarrier::complete_tx::bytes.b128"
         " [%9], [%9+16];");
    EMIT("tcgen05.dealloc.cta_group::1.sync.aligned.b32 %9, 32;");
    EMIT("tcgen05.relinquish_alloc_permit.cta_group::1.sync.aligned;");
#endif
    p[threadIdx.x] = d;
}

#ifdef __CUDA_ARCH_FEAT_SM90_ALL
// Only the last of a chain names a scoreboard. Each adds to its result always, or by a
// predicate.
#define LINK(kind, a, scale, rest)                                                                 \
    "wgmma.mma_async.sync.aligned." kind " " D4 ", " a ", %8, " scale rest ";"
#define LINKS(kind, a, rest)                                                                       \
    LINK(kind, a, "p", rest) LINK(kind, a, "1", rest) LINK(kind, a, "1", rest)
#define CHAIN(name, kind, shared_rest, register_rest)                                              \
    __global__ void name(uint4 *p, size_t descriptor, unsigned address)                            \
    {                                                                                              \
        uint4 a = p[threadIdx.x], d = p[threadIdx.y];                                              \
        EMIT("{.reg .pred p; setp.ne.u32 p, %9, 0; wgmma.fence.sync.aligned;" LINKS(kind, "%8",    \
                                                                                    shared_rest)   \
                 LINKS(kind, A4, register_rest) "wgmma.commit_group.sync.aligned; "                \
                                                "wgmma.wait_group.sync.aligned 0;}");              \
        p[threadIdx.x] = d;                                                                        \
    }
CHAIN(half_chain, "m64n8k16.f32.f16.f16", ", 1, 1, 0, 0", ", 1, 1, 0")
CHAIN(fp8_chain, "m64n8k32.f32.e4m3.e4m3", ", 1, 1", ", 1, 1")
CHAIN(int8_chain, "m64n8k32.s32.s8.s8", "", "")
#endif
