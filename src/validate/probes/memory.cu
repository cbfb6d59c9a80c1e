// Latency, capacity and bandwidth of L1, L2 and DRAM, and the rates of atomic operations.

__device__ unsigned thread_index()
{
    return blockIdx.x * blockDim.x + threadIdx.x;
}

// Dependent loads of zeros. Warp w walks its own `span` words, `step` words at a time.
template <typename Load>
__device__ void chase(int *data, int *out, int lane_stride, int span, int step, int passes,
                      Load load)
{
    int *mine = data + (size_t)(thread_index() / 32) * span + threadIdx.x % 32 * lane_stride;
    int zero = 0;
#pragma unroll 1
    for (int pass = 0; pass < passes; ++pass) {
#pragma unroll 1
        for (int at = 0; at < span; at += step)
            zero = load(mine + at + zero);
    }
    out[thread_index()] = zero;
}

#define CHASE(name, expression)                                                                    \
    extern "C" __global__ void name(int *data, int *out, int lane_stride, int span, int step,      \
                                    int passes)                                                    \
    {                                                                                              \
        chase(data, out, lane_stride, span, step, passes, [](int *at) { return expression; });     \
    }

CHASE(chase_l1, __ldca(at))
CHASE(chase_l2, __ldcg(at))
CHASE(chase_atomic, atomicExch(at, 0))

// The grid sweeps `rounds` * LOADS * its threads elements, `stride` elements apart. Each pass
// hands a block's elements on to the block `turn` further, and so to another SM.
template <typename T, int LOADS, typename Load, typename Store>
__device__ void sweep(int stride, int rounds, int passes, int turn, Load load, Store store)
{
    size_t step = (size_t)gridDim.x * blockDim.x * stride;
    unsigned block = blockIdx.x;
#pragma unroll 1
    for (int pass = 0; pass < passes; ++pass) {
        size_t at = (size_t)(block * blockDim.x + threadIdx.x) * stride;
#pragma unroll 1
        for (int round = 0; round < rounds; ++round, at += LOADS * step) {
            T v[LOADS];
#pragma unroll
            for (int k = 0; k < LOADS; ++k)
                v[k] = load(at + k * step);
#pragma unroll
            for (int k = 0; k < LOADS; ++k)
                store(at + k * step, v[k]);
        }
        block += turn;
        if (block >= gridDim.x)
            block -= gridDim.x;
    }
}

__device__ unsigned fold(unsigned v)
{
    return v;
}
__device__ unsigned fold(uint4 v)
{
    return v.x ^ v.y ^ v.z ^ v.w;
}

// The data are positive floats, whose top bit is clear, so `out` is never written.
#define READ(name, T, LOADS, load)                                                                 \
    extern "C" __global__ void name(const T *in, unsigned *out, int stride, int rounds,            \
                                    int passes, int turn)                                          \
    {                                                                                              \
        unsigned sum = 0;                                                                          \
        sweep<T, LOADS>(                                                                           \
            stride, rounds, passes, turn, [&](size_t i) { return load(in + i); },                  \
            [&](size_t, T v) { sum ^= fold(v); });                                                 \
        if (sum == 0xdeadbeef)                                                                     \
            *out = sum;                                                                            \
    }

READ(read4x1, unsigned, 1, __ldcg)
READ(read4x8, unsigned, 8, __ldcg)
READ(read16x1, uint4, 1, __ldcg)
READ(read16x4, uint4, 4, __ldcg)
// The bounds let the compiler spend the registers that eight loads in flight need.
READ(__launch_bounds__(1024, 1) read16x8, uint4, 8, __ldcg)
READ(cached_read16x1, uint4, 1, __ldca)

// Every block reads the same `rounds` * 4 * its threads elements, at about the same time.
extern "C" __global__ void common_read(const uint4 *in, unsigned *out, int rounds)
{
    unsigned sum = 0;
    in += threadIdx.x;
#pragma unroll 1
    for (int round = 0; round < rounds; ++round, in += 4 * blockDim.x) {
#pragma unroll
        for (int k = 0; k < 4; ++k)
            sum ^= fold(__ldcg(in + k * blockDim.x));
    }
    if (sum == 0xdeadbeef)
        *out = sum;
}

#define WRITE(name, T, ...)                                                                         \
    extern "C" __global__ void name(T *out, int stride, int rounds, int passes, int turn)          \
    {                                                                                              \
        sweep<T, 1>(                                                                               \
            stride, rounds, passes, turn, [](unsigned i) { return T{__VA_ARGS__}; },                 \
            [&](size_t i, T v) { out[i] = v; });                                                   \
    }

WRITE(write4, unsigned, i)
WRITE(write16, uint4, i, i, i, i)

extern "C" __global__ void copy16x1(const uint4 *in, uint4 *out, int stride, int rounds, int passes,
                                    int turn)
{
    sweep<uint4, 1>(
        stride, rounds, passes, turn, [&](size_t i) { return __ldcg(in + i); },
        [&](size_t i, uint4 v) { out[i] = v; });
}

extern "C" __global__ void update16(uint4 *data, int stride, int rounds, int passes, int turn)
{
    sweep<uint4, 1>(
        stride, rounds, passes, turn, [&](size_t i) { return __ldcg(data + i); },
        [&](size_t i, uint4 v) { data[i] = make_uint4(v.y, v.z, v.w, v.x); });
}

// Each run of 2^`run_bits` threads touches consecutive words at a random place below `words`.
__device__ unsigned random_word(int run_bits, unsigned words)
{
    unsigned i = thread_index(), hash = (i >> run_bits) * 0x9e3779b1;
    hash = (hash ^ hash >> 15) * 0x85ebca6b;
    hash = (hash ^ hash >> 13) * 0xc2b2ae35;
    return __umulhi(hash, words >> run_bits) << run_bits | (i & ((1 << run_bits) - 1));
}

extern "C" __global__ void random_read(unsigned *data, int run_bits, unsigned words)
{
    if (data[random_word(run_bits, words)] == 0xdeadbeef)
        *data = 0;
}

extern "C" __global__ void random_write(unsigned *data, int run_bits, unsigned words)
{
    data[random_word(run_bits, words)] = 1;
}

extern "C" __global__ void random_add(unsigned *data, int run_bits, unsigned words)
{
    atomicAdd(data + random_word(run_bits, words), 1);
}

// The first `lanes` lanes of warp w update place w % `places`. Strides count elements. The value
// differs by lane, so that the compiler does not merge the warp's operations into one.
template <typename T, bool FETCH>
__device__ void contend(T *data, int lanes, int lane_stride, int places, int place_stride,
                        int trips)
{
    unsigned lane = threadIdx.x % 32;
    T *at = data + thread_index() / 32 % places * place_stride + lane * lane_stride, sum = 0;
    if (lane >= lanes)
        return;
#pragma unroll 1
    for (int j = 0; j < trips; ++j) {
        T old = atomicAdd(at, (T)(lane + 1));
        if (FETCH)
            sum += old;
    }
    if (FETCH && sum == (T)0xdeadbeef)
        *at = 0;
}

#define ATOMIC(name, T, FETCH)                                                                     \
    extern "C" __global__ void name(T *data, int lanes, int lane_stride, int places,               \
                                    int place_stride, int trips)                                   \
    {                                                                                              \
        contend<T, FETCH>(data, lanes, lane_stride, places, place_stride, trips);                  \
    }

ATOMIC(add_int, unsigned, false)
ATOMIC(add_float, float, false)
ATOMIC(fetch_add_int, unsigned, true)
#if __CUDA_ARCH__ >= 600
ATOMIC(add_double, double, false)
#endif
