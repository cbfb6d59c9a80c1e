// A loop of STEPS independent multiply-adds, to overflow the instruction caches.
#ifndef STEPS
#define STEPS 1024
#endif

extern "C" __global__ void long_code(float *out, float a, int trips)
{
    float v[4], sum = 0;
    for (int c = 0; c < 4; ++c)
        v[c] = threadIdx.x + c;
#pragma unroll 1
    for (int j = 0; j < trips; ++j) {
#define TIMES_4(code) code code code code
#define TIMES_64(code) TIMES_4(TIMES_4(TIMES_4(code)))
#pragma unroll
        for (int k = 0; k < STEPS / 256; ++k) {
            TIMES_64(v[0] = fmaf(v[0], a, 1.0f); v[1] = fmaf(v[1], a, 1.0f);
                     v[2] = fmaf(v[2], a, 1.0f); v[3] = fmaf(v[3], a, 1.0f);)
        }
    }
    for (int c = 0; c < 4; ++c)
        sum += v[c];
    out[blockIdx.x * blockDim.x + threadIdx.x] = sum;
}
