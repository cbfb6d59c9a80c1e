// Transposes an n x n matrix through shared memory, a TILE x TILE square a block.
// A block is TILE threads wide and has any number of rows. PAD widens the tile's rows.
extern "C" __global__ void transpose(int n, const float *in, float *out)
{
    __shared__ float tile[TILE][TILE + PAD];
    int left = blockIdx.x * TILE, top = blockIdx.y * TILE;

    for (int y = threadIdx.y; y < TILE; y += blockDim.y)
        tile[y][threadIdx.x] = in[(top + y) * n + left + threadIdx.x];
    __syncthreads();
    for (int y = threadIdx.y; y < TILE; y += blockDim.y)
        out[(left + y) * n + top + threadIdx.x] = tile[threadIdx.x][y];
}
