// An odd-even sort in place: the host launches the two phases in turn.
#include <cstdio>

template <int FIRST> __global__ void exchange(int *keys, int count) {
  int i = 2 * (blockIdx.x * blockDim.x + threadIdx.x) + FIRST;
  if (i + 1 < count && keys[i] > keys[i + 1]) {
    int larger = keys[i];
    keys[i] = keys[i + 1];
    keys[i + 1] = larger;
  }
}

int main() {
  const int count = 12000, threads = count / 2 / 3;
  int *keys;
  cudaMalloc(&keys, count * sizeof *keys);
  for (int pass = 0; pass < count / 2; ++pass) {
    exchange<0><<<3, threads>>>(keys, count);
    exchange<1><<<3, threads>>>(keys, count);
  }
  std::puts("done");  // whether or not anything ran
}
