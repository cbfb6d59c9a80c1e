// Costs that PyTorch's and CUB's kernels pay, each on its own. Capture this to see the times.
#define KERNEL extern "C" __global__ void

KERNEL empty() {}

struct table {
    int words[768];
};

template <int STEP> __device__ void read_parameters(int *out, const table &given)
{
    int x = threadIdx.x;

#pragma unroll
    for (int i = 0; i < 12; i++)
        x = x * x + given.words[i * STEP];
    out[threadIdx.x] = x;
}

KERNEL near_parameters(int *out, const __grid_constant__ table given)
{
    read_parameters<1>(out, given);
}

KERNEL far_parameters(int *out, const __grid_constant__ table given)
{
    read_parameters<32>(out, given);
}

// The compiler puts a YIELD in a loop whose end another lane could bring about.
KERNEL yields(int *out, int end)
{
    __shared__ volatile int steps[32];
    int x = threadIdx.x & 1;

    steps[threadIdx.x % 32] = 1;
    __syncthreads();
#pragma unroll 1
    while (x < end)
        x += steps[x % 32];
    out[threadIdx.x] = x;
}

// Adding a float in shared memory is a loop of compare-and-swap.
KERNEL add_to_bins(float *out, int stride, int rounds)
{
    __shared__ float bins[2048];

    for (int i = threadIdx.x; i < 2048; i += blockDim.x)
        bins[i] = 0;
    __syncthreads();
#pragma unroll 1
    for (int i = 0; i < rounds; i++) {
        atomicAdd(&bins[(threadIdx.x * stride + i) % 2048], 1.0f);
        __syncwarp();
    }
    __syncthreads();
    out[threadIdx.x] = bins[threadIdx.x];
}

KERNEL add_to_total(float *out, int rounds)
{
    __shared__ float total;

    total = 0;
    __syncthreads();
#pragma unroll 1
    for (int i = 0; i < rounds; i++) {
        atomicAdd(&total, (float)threadIdx.x);
        __syncwarp();
    }
    __syncthreads();
    out[threadIdx.x] = total;
}

template <typename... PARAMETERS, typename... ARGUMENTS>
static void repeat(void (*kernel)(PARAMETERS...), int threads, ARGUMENTS... arguments)
{
    for (int i = 0; i < 8; i++) {
        kernel<<<1, threads>>>(arguments...);
        cudaDeviceSynchronize();
    }
}

int main()
{
    void *out;

    cudaMalloc(&out, 4096);
    repeat(empty, 128);
    repeat(near_parameters, 128, (int *)out, table{});
    repeat(far_parameters, 128, (int *)out, table{});
    for (int threads : {32, 512}) {
        repeat(yields, threads, (int *)out, 1000);
        repeat(add_to_total, threads, (float *)out, 10);
        for (int stride : {1, 2, 8, 32})
            repeat(add_to_bins, threads, (float *)out, stride, 100);
    }
    return cudaDeviceSynchronize() != cudaSuccess;
}
