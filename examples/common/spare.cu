__device__ double spare(double x) { return -x; }
