// Three small experiments, each with one number to turn.

// Each run of `width` threads takes the other side of the branch.
__global__ void branch(float *out, int width) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  float v = i;
  if (i / width % 2) {
    for (int k = 0; k < 1000; ++k) v = v * v + 0.25f;
  } else {
    for (int k = 0; k < 1000; ++k) v = 0.5f * v - 1;
  }
  out[i] = v;
}

// Neighbouring threads load floats that lie `stride` apart.
__global__ void strided(const float *in, float *out, int stride) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  out[i] = in[i * stride];
}

// Neighbouring threads read doubles that lie `stride` apart in shared memory.
__global__ void banks(double *out, int stride) {
  __shared__ double tile[1024];
  for (int k = threadIdx.x; k < 1024; k += blockDim.x) tile[k] = k;
  __syncthreads();
  double sum = 0;
  for (int k = 0; k < 256; ++k) sum += tile[threadIdx.x * stride + k];
  out[blockIdx.x * blockDim.x + threadIdx.x] = sum;
}
