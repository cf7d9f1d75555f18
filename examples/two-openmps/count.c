void add_threads_(int* count) {
#pragma omp parallel num_threads(1)
  *count += 1;
}
