__device__ double g_dev;

__device__ double scale_it(double x) { return x * g_dev; }

extern "C" void load(double value) { cudaMemcpyToSymbol(g_dev, &value, sizeof value); }
