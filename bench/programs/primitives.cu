// Thrust's and CUB's primitives, and launches on streams and threads: primitives JOB.
#include <algorithm>
#include <cstdio>
#include <cub/cub.cuh>
#include <string>
#include <thread>
#include <thrust/adjacent_difference.h>
#include <thrust/copy.h>
#include <thrust/count.h>
#include <thrust/device_vector.h>
#include <thrust/extrema.h>
#include <thrust/inner_product.h>
#include <thrust/merge.h>
#include <thrust/partition.h>
#include <thrust/reduce.h>
#include <thrust/remove.h>
#include <thrust/reverse.h>
#include <thrust/scan.h>
#include <thrust/sequence.h>
#include <thrust/sort.h>
#include <thrust/tabulate.h>
#include <thrust/transform_scan.h>
#include <thrust/unique.h>

struct scrambled {
    __device__ unsigned operator()(unsigned x) const
    {
        x *= 0x9e3779b9u;
        x = (x ^ x >> 15) * 0x85ebca6bu;
        return x ^ x >> 13;
    }
};

struct is_odd {
    __device__ bool operator()(unsigned x) const { return x & 1; }
};

struct in_runs {
    __device__ unsigned operator()(unsigned x) const { return x / 37; }
};

struct larger {
    __device__ unsigned operator()(unsigned a, unsigned b) const { return max(a, b); }
};

struct by_low_half {
    __device__ bool operator()(unsigned a, unsigned b) const { return a << 16 < b << 16; }
};

__global__ void smooth(float *out, const float *in, int n)
{
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i > 0 && i < n - 1)
        out[i] = (in[i - 1] + in[i] + in[i + 1]) / 3;
}

static thrust::device_vector<unsigned> keys(int count)
{
    thrust::device_vector<unsigned> made(count);
    thrust::tabulate(made.begin(), made.end(), scrambled());
    return made;
}

static void histogram()
{
    auto samples = keys(1 << 22);
    thrust::device_vector<int> bins(256);
    thrust::device_vector<char> scratch(1 << 24);
    size_t bytes = scratch.size();

    cub::DeviceHistogram::HistogramEven(scratch.data().get(), bytes,
                                        (unsigned char *)samples.data().get(), bins.data().get(), 257,
                                        0, 256, 1 << 24);
}

static void smooth_on_own_stream(bool as_graph)
{
    const int n = 1 << 23;
    float *a, *b;
    cudaStream_t stream;
    cudaGraph_t graph;
    cudaGraphExec_t instance;

    cudaMalloc(&a, n * sizeof *a);
    cudaMalloc(&b, n * sizeof *b);
    cudaStreamCreate(&stream);
    if (as_graph)
        cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal);
    for (int i = 0; i < 10; i++, std::swap(a, b))
        smooth<<<n / 256, 256, 0, stream>>>(b, a, n);
    if (as_graph) {
        cudaStreamEndCapture(stream, &graph);
        cudaGraphInstantiate(&instance, graph);
        for (int i = 0; i < 3; i++)
            cudaGraphLaunch(instance, stream);
    }
    cudaStreamSynchronize(stream);
}

static void run_on_short_arrays(const std::string &job)
{
    auto data = keys(job == "sort-pairs" ? 200000 : 9000000), other = data;

    if (job == "dot") {
        printf("%u\n", thrust::inner_product(data.begin(), data.end(), other.begin(), 0u));
    } else if (job == "exclusive-scan") {
        thrust::exclusive_scan(data.begin(), data.end(), other.begin());
    } else if (job == "sort-pairs") {
        thrust::sort_by_key(data.begin(), data.end(), other.begin());
    } else if (job == "partition") {
        thrust::partition(data.begin(), data.end(), is_odd());
    } else {
        thrust::tabulate(data.begin(), data.end(), in_runs());
        thrust::unique_copy(data.begin(), data.end(), other.begin());
    }
}

static void run_on_long_arrays(const std::string &job)
{
    bool sorts = job == "sort-descending" || job == "merge-sort";
    auto data = keys(sorts ? 700000 : 13000000), other = data;

    if (job == "count") {
        printf("%ld\n", (long)thrust::count_if(data.begin(), data.end(), is_odd()));
    } else if (job == "largest") {
        printf("%ld\n", (long)(thrust::max_element(data.begin(), data.end()) - data.begin()));
    } else if (job == "running-maximum") {
        thrust::inclusive_scan(data.begin(), data.end(), other.begin(), larger());
    } else if (job == "differences") {
        thrust::adjacent_difference(data.begin(), data.end(), other.begin());
    } else if (job == "remove") {
        thrust::remove_copy_if(data.begin(), data.end(), other.begin(), is_odd());
    } else if (job == "sum-runs") {
        auto runs = data, sums = data;
        thrust::tabulate(runs.begin(), runs.end(), in_runs());
        thrust::reduce_by_key(runs.begin(), runs.end(), data.begin(), other.begin(), sums.begin());
    } else if (job == "sort-descending") {
        thrust::sort(data.begin(), data.end(), thrust::greater<unsigned>());
    } else {
        thrust::sort(data.begin(), data.end(), by_low_half());
    }
}

// Nothing may be fitted to these.
static bool run_fresh(const std::string &job)
{
    bool sorts = job == "sort-longs" || job == "merge";
    auto data = keys(sorts ? 1200000 : 20000000), other = data;

    if (job == "combine") {
        thrust::transform(data.begin(), data.end(), other.begin(), other.begin(), larger());
    } else if (job == "reverse") {
        thrust::reverse_copy(data.begin(), data.end(), other.begin());
    } else if (job == "maximum") {
        printf("%u\n", thrust::reduce(data.begin(), data.end(), 0u, larger()));
    } else if (job == "count-before") {
        thrust::transform_exclusive_scan(data.begin(), data.end(), other.begin(), is_odd(), 0u,
                                         thrust::plus<unsigned>());
    } else if (job == "scan-runs") {
        thrust::tabulate(other.begin(), other.end(), in_runs());
        thrust::inclusive_scan_by_key(other.begin(), other.end(), data.begin(), data.begin());
    } else if (job == "split") {
        auto even = data;
        thrust::partition_copy(data.begin(), data.end(), other.begin(), even.begin(), is_odd());
    } else if (job == "sort-longs") {
        thrust::device_vector<unsigned long long> longs = data;
        thrust::sort(longs.begin(), longs.end());
    } else if (job == "merge") {
        auto both = keys(2400000);
        thrust::tabulate(data.begin(), data.end(), in_runs());
        thrust::sequence(other.begin(), other.end());
        thrust::merge(data.begin(), data.end(), other.begin(), other.end(), both.begin());
    } else {
        return false;
    }
    return true;
}

static bool is_among(const std::string &job, std::initializer_list<const char *> jobs)
{
    return std::count(jobs.begin(), jobs.end(), job);
}

int main(int argc, char **argv)
{
    std::string job = argc > 1 ? argv[1] : "";

    if (job == "reduce") {
        auto data = keys(1 << 25);
        printf("%u\n", thrust::reduce(data.begin(), data.end()));
    } else if (job == "scan") {
        auto data = keys(1 << 24);
        thrust::inclusive_scan(data.begin(), data.end(), data.begin());
    } else if (job == "sort") {
        auto data = keys(1 << 21);
        thrust::sort(data.begin(), data.end());
    } else if (job == "select") {
        auto data = keys(1 << 23), out = keys(1 << 23);
        thrust::copy_if(data.begin(), data.end(), out.begin(), is_odd());
    } else if (job == "histogram") {
        histogram();
    } else if (job == "graph") {
        smooth_on_own_stream(true);
    } else if (job == "threads") {
        std::thread other(smooth_on_own_stream, false);
        smooth_on_own_stream(false);
        other.join();
    } else if (is_among(job, {"dot", "exclusive-scan", "sort-pairs", "partition", "unique"})) {
        run_on_short_arrays(job);
    } else if (is_among(job, {"count", "largest", "running-maximum", "differences", "remove",
                              "sum-runs", "sort-descending", "merge-sort"})) {
        run_on_long_arrays(job);
    } else if (!run_fresh(job)) {
        fputs("want a job that primitives.cu names\n", stderr);
        return 2;
    }
    return cudaDeviceSynchronize() != cudaSuccess;
}
