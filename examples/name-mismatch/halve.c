#pragma acc routine seq
void halve_c(double* x) { *x /= 2; }
