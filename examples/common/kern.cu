extern __device__ double g_dev;
extern __device__ double scale_it(double x);

// The sum of 2i + 2 for i = 1..10 is 130.
__global__ void add_terms(double* total) {
  for (int i = 1; i <= 10; ++i) *total += scale_it(i) + g_dev;
}

extern "C" double compute() {
  double* on_gpu = nullptr;
  double total = 0;
  cudaMalloc(&on_gpu, sizeof total);
  cudaMemcpy(on_gpu, &total, sizeof total, cudaMemcpyHostToDevice);
  add_terms<<<1, 1>>>(on_gpu);
  cudaMemcpy(&total, on_gpu, sizeof total, cudaMemcpyDeviceToHost);
  return total;
}
