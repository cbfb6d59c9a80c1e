/* How floating-point instructions read their operands and finish their results. */
#ifndef WS_TRACE_LANES_OPERANDS_H
#define WS_TRACE_LANES_OPERANDS_H

#include "trace/lanes/op.h"

#define WS_FLOAT_EXPONENT 0x7f800000U
#define WS_FLOAT_NAN 0x7fffffffU

/* Take the operands as `format`, and read the modes. The two halves of an immediate become one. */
void ws_plan_reals(struct ws_plan *plan, struct ws_format format);
/* The same with the format that the opcode implies. */
void ws_plan_arithmetic(struct ws_plan *plan);

WS_INLINE unsigned ws_format_bits(struct ws_format format)
{
    return 1U + format.exponent_bits + format.fraction_bits;
}

WS_INLINE bool ws_is_single(struct ws_format format)
{
    return format.fraction_bits == WS_F32.fraction_bits;
}

/* Operand `which`, as how->from. `half` picks one of a packed pair. */
double ws_real_operand(const struct ws_how *how, struct ws_in in, unsigned which, unsigned half);
/* Applies .FTZ, .SAT and .RELU to the bits of a how->to. */
uint64_t ws_real_finish(const struct ws_how *how, uint64_t bits);

/* ---- For vector code, on the bits of floats ------------------------------------------------- */

WS_INLINE uint32_t ws_is_nan(uint32_t bits)
{
    return (int32_t)(bits & ~WS_SIGN_BIT) > (int32_t)WS_FLOAT_EXPONENT;
}

WS_INLINE uint32_t ws_flush(bool flush, uint32_t bits)
{
    return bits & ~(ws_all_if(!(bits & WS_FLOAT_EXPONENT)) & ws_all_if(flush) >> 1);
}

/* Hosts differ in the NaNs that they make. */
WS_INLINE struct ws_out ws_float_result(bool flush, float value)
{
    uint32_t bits = ws_float_bits(value);

    return ws_word(ws_pick(ws_is_nan(bits), WS_FLOAT_NAN, ws_flush(flush, bits)));
}

#endif
