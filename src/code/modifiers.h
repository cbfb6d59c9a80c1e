/* The words that follow an opcode, such as WIDE and U32 in IMAD.WIDE.U32. */
#ifndef WS_CODE_MODIFIERS_H
#define WS_CODE_MODIFIERS_H

/* clang-format off */
#define WS_MODIFIERS(X)                                                                            \
    /* Anything not listed here; a matrix shape such as 16816 or 64x128x16 (see ws_insn.shape) */  \
    X(UNKNOWN) X(SHAPE)                                                                            \
    /* Sizes and types */                                                                          \
    X(1) X(2) X(4) X(8) X(16) X(32) X(64) X(128) X(256) X(U4) X(S4) X(U8) X(S8) X(U16) X(S16)      \
    X(U32) X(S32) X(U64) X(S64) X(F16) X(BF16) X(TF32) X(F32) X(F64) X(F16x2) X(BF16x2) X(F16_V2)  \
    X(BF16_V2) X(F32x2) X(F32x4) X(F16x4) X(F16x8) X(BF16x4) X(BF16x8) X(U16x2) X(S16x2) X(U8x4)   \
    X(S8x4) X(16x2) X(E4M3) X(E5M2) X(E2M1) X(E2M3) X(E3M2) X(E8) X(UE8M0) X(UE4M3) X(E8M0)        \
    /* Integer arithmetic */                                                                       \
    X(WIDE) X(HI) X(LO) X(X) X(EX) X(SX32) X(MOV) X(SHL) X(IADD) X(LUT) X(L) X(R) X(W) X(SH)       \
    X(SAT) X(RELU) X(ACC) X(2A) X(4A) X(F4E) X(B4E) X(RC8) X(RC16) X(ECL) X(ECR)                   \
    /* Comparison and logic */                                                                     \
    X(F) X(LT) X(EQ) X(LE) X(GT) X(NE) X(GE) X(NUM) X(NAN) X(LTU) X(EQU) X(LEU) X(GTU) X(NEU)      \
    X(GEU) X(T) X(AND) X(OR) X(XOR) X(PASS_B) X(BF) X(BM) X(H_AND) X(MIN) X(MAX) X(XORSIGN)        \
    X(SIGN) X(B1) X(B2) X(B3) X(ISAT)                                                              \
    /* Floating point */                                                                           \
    X(FTZ) X(FMZ) X(NTZ) X(RN) X(RM) X(RP) X(RZ) X(RS) X(TRUNC) X(FLOOR) X(CEIL) X(ROUND) X(D2)    \
    X(D4) X(D8) X(M2) X(M4) X(M8) X(MMA) X(MRG_H0) X(MRG_H1) X(PACK_AB) X(PACK_B) X(UNPACK_B)      \
    X(MERGE_C) X(PACK_AB_MERGE_C) X(UNPACK_B_MERGE_C) X(SATFINITE) X(NDV) X(RCP) X(RSQ) X(SQRT)    \
    X(SIN) X(COS) X(EX2) X(LG2) X(TANH) X(RCP64H) X(RSQ64H) X(PACKED)                              \
    /* Matrices */                                                                                 \
    X(ROW) X(COL) X(SP) X(SF) X(POPC) X(M88) X(MT88) X(M816) X(M832) X(MT1616) X(STEP0) X(STEP1)   \
    X(STEP2) X(STEP3) X(ARRIVE) X(DEPBAR) X(2CTA) X(x1) X(x2) X(x4) X(x8) X(x16) X(x32) X(x64)     \
    X(x128)                                                                                        \
    /* Memory */                                                                                   \
    X(E) X(CONSTANT) X(STRONG) X(WEAK) X(MMIO) X(PRIVATE) X(CTA) X(SM) X(GPU) X(SYS) X(VC) X(EF)   \
    X(EL) X(EN) X(EU) X(LU) X(NA) X(LTC64B) X(LTC128B) X(LTC256B) X(ENL2) X(BYPASS) X(ZFILL) X(U)  \
    X(SC) X(ALL) X(ADD) X(INC) X(DEC) X(EXCH) X(CAS) X(CAST) X(SPIN) X(SAFEADD) X(IV) X(IVALL)     \
    X(IVALLP) X(WB) X(WBALL) X(PF1) X(PF2) X(RML2) X(VIEW) X(ASYNC) X(S) X(G) X(C) X(LDGSTSBAR)    \
    X(TRANSCNT) X(ARVCNT)                                                                          \
    /* mbarriers, and the copy engine */                                                           \
    X(TRANS64) X(PHASECHK) X(TRYWAIT) X(CCTL) X(RED) X(A0T1) X(A1T0) X(A0TR) X(A0TX) X(A1TR)       \
    X(ART0) X(OPTOUT) X(MULTICAST) X(IM2COL) X(PF) X(1D) X(2D) X(3D) X(4D) X(5D)                   \
    /* Textures and surfaces */                                                                    \
    X(B) X(D) X(P) X(SCR) X(LL) X(LZ) X(LB) X(LC) X(LBA) X(LLA) X(AOFFI) X(NODEP) X(DC) X(MS)      \
    X(CL) X(BA) X(RG) X(RGB) X(RGBA) X(A) X(IGN) X(TRAP) X(NEAR) X(1D_BUFFER) X(1D_ARRAY)          \
    X(2D_ARRAY)                                                                                    \
    /* Control, and between lanes */                                                               \
    X(ANY) X(DIV) X(CONV) X(REL) X(ABS) X(NOINC) X(NODEC) X(RECONVERGENT) X(RELIABLE)              \
    X(COLLECTIVE) X(EXCLUSIVE) X(CLEAR) X(SYNC) X(SYNCS) X(SYNCALL) X(ARV) X(SCAN) X(RESULT)       \
    X(WARP) X(DEFER_BLOCKING) X(KEEPREFCOUNT) X(NO_ATEXIT) X(INT) X(IDX) X(UP) X(DOWN) X(BFLY)     \
    X(SUM) X(MAXABS) X(MINABS) X(TRY_ALLOC) X(DEALLOC) X(CTAPOOL) X(FLUSH)
/* clang-format on */

enum ws_modifier {
#define WS_AS_ENUM(name) WS_MOD_##name,
    WS_MODIFIERS(WS_AS_ENUM)
#undef WS_AS_ENUM
        WS_MOD_COUNT
};

extern const char *const ws_modifier_names[WS_MOD_COUNT];

#endif
