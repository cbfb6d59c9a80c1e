/* Repeatable pseudo-random numbers, as functions of a key. */
#ifndef WS_BASE_HASH_H
#define WS_BASE_HASH_H

#include <stdint.h>

/* Its multiples, modulo 1, fill [0, 1) more evenly than those of any other number. */
#define WS_GOLDEN 0.6180339887498949

/* The next of a sequence that covers [0, 1) evenly, for chances that a short run must get right. */
static inline double ws_next_chance(double *state)
{
    *state += WS_GOLDEN;
    *state -= *state >= 1;
    return *state;
}

/* The SplitMix64 finaliser. */
static inline uint64_t ws_hash(uint64_t key)
{
    key += 0x9e3779b97f4a7c15U;
    key = (key ^ key >> 30) * 0xbf58476d1ce4e5b9U;
    key = (key ^ key >> 27) * 0x94d049bb133111ebU;
    return key ^ key >> 31;
}

/* Uniform in [0, 1). */
static inline double ws_hash_unit(uint64_t key)
{
    return (double)(int64_t)(ws_hash(key) >> 11) * 0x1p-53;
}

#endif
