// The kernels behind CUB's device-wide algorithms, to be compiled and never run.
#include <cub/device/device_histogram.cuh>
#include <cub/device/device_radix_sort.cuh>
#include <cub/device/device_reduce.cuh>
#include <cub/device/device_scan.cuh>
#include <cub/device/device_select.cuh>

void instantiate(void *scratch, size_t bytes, float *floats, double *doubles, int *ints, int count)
{
    cub::DeviceReduce::Sum(scratch, bytes, doubles, doubles, count);
    cub::DeviceScan::ExclusiveSum(scratch, bytes, ints, ints, count);
    cub::DeviceRadixSort::SortPairs(scratch, bytes, floats, floats, ints, ints, count);
    cub::DeviceSelect::Unique(scratch, bytes, ints, ints, ints, count);
    cub::DeviceHistogram::HistogramEven(scratch, bytes, floats, ints, 257, 0.f, 1.f, count);
}
